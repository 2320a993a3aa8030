//! Timing programs and calls.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use crate::command::run;
use crate::places;

/// The best time of several runs, and the peak resident memory if it is known.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub bytes: Option<u64>,
}

/// A command line to time.
pub struct Job {
    words: Vec<OsString>,
    outputs: Vec<PathBuf>,
}

impl Job {
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        Self { words: vec![program.as_ref().into()], outputs: Vec::new() }
    }

    /// `cmf INPUT OUTPUT FLAGS`, with an output of that name in the scratch folder.
    pub fn cmf(input: &Path, output: &str, flags: &str) -> Result<Self> {
        Ok(Self::new(places::built("cmf")).arg(input).output(output)?.flags(flags))
    }

    /// `assimp export`, to the format with that identifier.
    pub fn assimp(input: &Path, format: &str, flags: &str) -> Result<Self> {
        Ok(Self::new("assimp").arg("export").arg(input).output("assimp.out")?.arg(format!("-f{format}")).flags(flags))
    }

    pub fn gltfpack(input: &Path, flags: &str) -> Result<Self> {
        Ok(Self::new("gltfpack").arg("-i").arg(input).arg("-o").output("gltfpack.glb")?.flags(flags))
    }

    pub fn arg(mut self, word: impl AsRef<OsStr>) -> Self {
        self.words.push(word.as_ref().into());
        self
    }

    /// Arguments with spaces between them.
    pub fn flags(self, flags: &str) -> Self {
        flags.split_whitespace().fold(self, Self::arg)
    }

    /// Adds the path of an output in the scratch folder.
    pub fn output(self, name: &str) -> Result<Self> {
        let path = places::scratch(name)?;
        Ok(self.arg(&path).writes(path))
    }

    /// Names a file or folder that it makes. That is deleted before each run, off the clock.
    pub fn writes(mut self, path: PathBuf) -> Self {
        self.outputs.push(path);
        self
    }

    /// Times the whole process.
    pub fn cost(&self) -> Result<Cost> {
        let bytes = self.watched()?.bytes;
        Ok(Cost { seconds: best_of(1.0, || self.once(Command::new(&self.words[0]).args(&self.words[1..])))?, bytes })
    }

    /// The same from just two runs. The first also pays for memory that the machine has not used lately.
    pub fn rough_cost(&self) -> Result<Cost> {
        let first = self.watched()?;
        Ok(Cost { seconds: first.seconds.min(self.watched()?.seconds), ..first })
    }

    fn watched(&self) -> Result<Cost> {
        // GNU time is small, so its own memory does not count as the child's, as ours would.
        let report = places::scratch("peak-memory")?;
        let seconds = self.once(Command::new("time").args(["-f", "%M", "-o"]).arg(&report).args(&self.words))?;
        let kilobytes: u64 = std::fs::read_to_string(report)?.trim().parse()?;
        Ok(Cost { seconds, bytes: Some(kilobytes << 10) })
    }

    fn once(&self, command: &mut Command) -> Result<f64> {
        for path in self.outputs.iter().filter(|path| path.exists()) {
            if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }?;
        }
        let start = Instant::now();
        run(command)?;
        Ok(start.elapsed().as_secs_f64())
    }
}

/// Times a call in this process.
pub fn call<R>(mut work: impl FnMut() -> Result<R>) -> Result<Cost> {
    Ok(Cost { seconds: best_of(1.0, || timed(&mut work))?, bytes: None })
}

/// The seconds that a call takes which is over within milliseconds.
pub fn brief<R>(mut work: impl FnMut() -> Result<R>) -> Result<f64> {
    best_of(0.05, || timed(&mut work))
}

fn timed<R>(work: impl FnOnce() -> Result<R>) -> Result<f64> {
    let start = Instant::now();
    let _result = std::hint::black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

/// The least time of as many runs as fill `seconds`, and at least two.
fn best_of(seconds: f64, mut once: impl FnMut() -> Result<f64>) -> Result<f64> {
    let start = Instant::now();
    let mut best = once()?.min(once()?);
    while start.elapsed().as_secs_f64() < seconds {
        best = best.min(once()?);
    }
    Ok(best)
}
