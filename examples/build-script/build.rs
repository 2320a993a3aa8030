//! Packs the model, and again whenever it or a file that it names changes.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Path::new("../knot.obj");
    let packed = Path::new(&std::env::var_os("OUT_DIR").ok_or("cargo sets OUT_DIR")?).join("knot.cmf");
    let source = cmf::convert(model, &packed, &Default::default(), &cmf::SaveOptions::packed())?.source;
    println!("cargo::rerun-if-changed={}", model.display());
    for file in &source.side_files {
        println!("cargo::rerun-if-changed={}", cmf::printable(&file.to_string_lossy()));
    }
    for note in &source.notes {
        println!("cargo::warning={note}");
    }
    Ok(())
}
