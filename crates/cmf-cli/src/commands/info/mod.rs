//! `cmf info FILE...`

mod figures;
mod json;
mod text;

use std::io::{self, Write};

use cmf::Edits;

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
