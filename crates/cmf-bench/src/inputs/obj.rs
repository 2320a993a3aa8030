//! OBJ as exporters spell it. This shares no code with the library's writer.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;

use super::shapes::{Shape, noise};

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub floats: Floats,
    pub crlf: bool,
    /// Tabs and runs of spaces between fields, and a blank at the end of each line.
    pub padded: bool,
    pub negative_indices: bool,
    pub colors: bool,
    /// A new group and material after this many faces, unless it is 0.
    pub group_size: usize,
}

#[derive(Clone, Copy, Default)]
pub enum Floats {
    /// Six decimals, and four for normals.
    #[default]
    Fixed,
    /// All that a double has.
    Long,
    /// As `-1.234567e-01`.
    Exponent,
}

pub fn write(shape: &Shape, style: Style, path: &Path) -> Result<()> {
    let mut out = BufWriter::new(File::create(path)?);
    let (first_gap, gap) = if style.padded { ("  ", "\t") } else { (" ", " ") };
    let end = [if style.padded { " " } else { "" }, if style.crlf { "\r\n" } else { "\n" }].concat();
    let mut line = |keyword: &str, fields: Vec<String>| write!(out, "{keyword}{first_gap}{}{end}", fields.join(gap));
    let floats =
        |values: &[f64], decimals| Vec::from_iter(values.iter().map(|&value| float(value, style.floats, decimals)));

    line("o", vec!["Ring".into()])?;
    for (index, position) in shape.positions.iter().enumerate() {
        let color = [0, 1, 2].map(|part| (255.0 * noise(3 * index + part)).round() / 255.0);
        line("v", floats(&[&position[..], if style.colors { &color[..] } else { &[] }].concat(), 6))?;
    }
    shape.normals.iter().try_for_each(|normal| line("vn", floats(normal, 4)))?;
    shape.uvs.iter().try_for_each(|uv| line("vt", floats(uv, 6)))?;

    let counts = [shape.positions.len(), shape.uvs.len(), shape.normals.len()];
    let corner = |indices: &[usize; 3]| {
        let spelled =
            |(&index, count): (&usize, usize)| index as i64 + if style.negative_indices { -(count as i64) } else { 1 };
        Vec::from_iter(indices.iter().zip(counts).filter(|&(_, count)| count > 0).map(|pair| spelled(pair).to_string()))
            .join("/")
    };
    for (number, face) in shape.faces.iter().enumerate() {
        if let Some(group) = number.checked_div(style.group_size).filter(|_| number % style.group_size == 0) {
            line("g", vec![format!("piece_{group}")])?;
            line("usemtl", vec![format!("paint_{}", group % 16)])?;
        }
        line("f", face.iter().map(corner).collect())?;
    }
    Ok(out.flush()?)
}

fn float(value: f64, floats: Floats, decimals: usize) -> String {
    match floats {
        Floats::Fixed => format!("{value:.decimals$}"),
        Floats::Long => value.to_string(),
        Floats::Exponent => {
            let text = format!("{value:.6e}");
            let (digits, exponent) = text.split_once('e').expect("an exponent");
            format!("{digits}e{:+03}", exponent.parse::<i32>().expect("an integer"))
        }
    }
}
