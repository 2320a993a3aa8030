//! `cmf info FILE...`

mod json;
mod text;

use std::io::{self, Write};

use cmf::{Edits, Inspected, Share};

use crate::failure::{self, Result};
use crate::flags::{Info, Models};
use crate::input;

pub fn run(Info { json, models: Models { files, reading, running } }: &Info) -> Result {
    let options = reading.options(Edits::default(), running);
    let (mut stdout, mut reports, mut failed) = (io::stdout().lock(), Vec::new(), 0);
    for (number, file) in files.iter().enumerate() {
        let name = input::name(file);
        match input::read(file, |source| cmf::inspect(source, &options)) {
            Ok(inspected) if *json => reports.push(json::report(name, &inspected)),
            Ok(inspected) => {
                running.messages().notes(name, &inspected.source);
                let gap = if number > failed { "\n" } else { "" };
                write!(stdout, "{gap}{}", text::report(name, &inspected))?;
            }
            Err(failure) => {
                failure.report();
                failed += 1;
            }
        }
    }
    if *json {
        stdout.write_all(json::document(&reports).as_bytes())?;
    }
    failure::unless_any(failed)
}

/// The least and greatest corner, where the file has them.
fn bounds(Inspected { mesh, source, .. }: &Inspected) -> [[f64; 3]; 2] {
    let (bounds, offset) = (mesh.bounds(), source.offset.unwrap_or_default());
    [bounds.min, bounds.max].map(|corner| [0, 1, 2].map(|axis| decimal(corner[axis]) + offset[axis]))
}

/// The double that prints as the float does: 0.1, not 0.10000000149011612.
fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

fn total(shares: &[Share]) -> u64 {
    shares.iter().map(|share| share.bytes).sum()
}

fn bytes_per_triangle(Inspected { mesh, file_bytes, .. }: &Inspected) -> f64 {
    total(file_bytes) as f64 / mesh.triangle_count() as f64
}
