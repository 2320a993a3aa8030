//! `CMF_Load` and `CMF_Save` beside plain C.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use cmf::SaveOptions;

use crate::measure::Cost;
use crate::table::{self, Table};
use crate::{command, inputs, places};

pub fn run() -> Result<Vec<Table>> {
    let (include, library) = (places::repository().join("crates/cmf-capi/include"), places::built("lib/libcmf.a"));
    let flags = ["-I", &include.to_string_lossy(), &library.to_string_lossy(), "-lzstd", "-lpthread", "-ldl", "-lm"];
    let program = places::peer("classic.c", &flags)?;
    let mut times = Table::comparison();
    let mut sizes = Table::new(&["Input", "The array", "`CMF_Save` with zstd", "Plain C with zstd"]);
    for (name, model) in [("textured", inputs::textured()?), ("small", inputs::small()?)] {
        let stored = inputs::converted(&model, &format!("{name}-classic.cmf"), &SaveOptions::default())?;
        let [ours, theirs] = ["cmf", "plain"].map(|way| places::scratch(&format!("saved-by-{way}.cmf")));
        let (ours, theirs) = (ours?, theirs?);
        for (kind, compression) in [("stored", "0"), ("zstd", "255")] {
            let save = |way, output: &Path| cost(&program, way, "save", &[&stored, output, compression.as_ref()]);
            let (our_cost, their_cost) = (save("cmf", &ours)?, save("plain", &theirs)?);
            // Their peaks are mostly the loading of what they save.
            let [our_cost, their_cost] = [our_cost, their_cost].map(|cost| Cost { bytes: None, ..cost });
            times.compare(&format!("`CMF_Save`, {kind}"), name, our_cost, "plain C", their_cost);
            let load = |way| cost(&program, way, "load", &[&theirs]);
            times.compare(&format!("`CMF_Load`, {kind}"), name, load("cmf")?, "plain C", load("plain")?);
        }
        let size = |path: &Path| -> Result<String> {
            let bytes = path.metadata()?.len();
            Ok(if bytes < 1 << 20 { format!("{} kB", bytes / 1000) } else { table::megabytes(bytes) })
        };
        sizes.row(vec![name.into(), size(&stored)?, size(&ours)?, size(&theirs)?]);
    }
    Ok(vec![times, sizes])
}

/// The time that the program reports for the call alone, and its peak memory.
fn cost(program: &Path, way: &str, job: &str, arguments: &[&Path]) -> Result<Cost> {
    let report = places::scratch("peak-memory")?;
    let mut command = Command::new("time");
    let seconds =
        command::run(command.args(["-f", "%M", "-o"]).arg(&report).arg(program).args([way, job]).args(arguments))?;
    let kilobytes: u64 = std::fs::read_to_string(report)?.trim().parse()?;
    Ok(Cost { seconds: seconds.trim().parse()?, bytes: Some(kilobytes << 10) })
}
