//! Writing and reading our own formats, and writing text.

use anyhow::Result;

use crate::measure::Job;
use crate::table::Table;
use crate::{inputs, places};

pub fn run() -> Result<Vec<Table>> {
    let (mut writing, mut reading) = (Table::comparison(), Table::comparison());
    for (size, source) in [("textured", inputs::textured()?), ("small", inputs::small()?)] {
        let [soup, indexed, text] = [("stlb", ""), ("plyb", "-jiv"), ("obj", "")]
            .map(|(format, flags)| Job::assimp(&source, format, flags)?.cost());
        let [soup, indexed, text] =
            [("assimp to STL", soup?), ("assimp to indexed PLY", indexed?), ("assimp to OBJ", text?)];
        let outputs = [
            ("classic.cmf", "", soup),
            ("classic-zstd.cmf", "-c", soup),
            ("v1.cmf", "--layout v1", indexed),
            ("v1-zstd.cmf", "--layout v1 -c", indexed),
            ("out.bob", "", soup),
            ("out.ibo", "", soup),
            ("out.h", "", text),
            ("out.obj", "", text),
        ];
        for (name, flags, (peer, theirs)) in outputs {
            let format = name.replace("out", "").replace(".cmf", " CMF").replace('-', " ");
            writing.compare(&format!("OBJ to {format}"), size, Job::cmf(&source, name, flags)?.cost()?, peer, theirs);
            let file = places::scratch(name)?;
            if !name.ends_with(".h") && size == "textured" {
                let ours = Job::new(places::built("cmf")).arg("check").arg(&file).cost()?;
                let copy = Job::new("cp").arg("--reflink=never").arg(&file).output("copy")?.cost()?;
                let (baseline, theirs) = match name.contains("zstd") {
                    true => (
                        "`zstd -t` on its frame",
                        zstd_test(&file, if name.starts_with("v1") { 48 } else { 26 })?.cost()?,
                    ),
                    false => ("copying the file", copy),
                };
                reading.compare(&format!("`cmf check` on {format}"), size, ours, baseline, theirs);
            }
            std::fs::remove_file(file)?;
        }
    }
    Ok(vec![writing, reading])
}

/// Decompresses what follows a file's header, and throws it away.
fn zstd_test(file: &std::path::Path, header_bytes: usize) -> Result<Job> {
    let frame = places::scratch("frame.zst")?;
    std::fs::write(&frame, &std::fs::read(file)?[header_bytes..])?;
    Ok(Job::new("zstd").flags("-q -t").arg(frame))
}
