//! Tables in Markdown.

use std::fmt;

use crate::measure::Cost;

pub struct Table {
    headings: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(headings: &[&str]) -> Self {
        Self { headings: headings.iter().map(ToString::to_string).collect(), rows: Vec::new() }
    }

    /// A table for [`compare`](Self::compare).
    pub fn comparison() -> Self {
        Self::new(&["Job", "Input", "Time", "Memory", "Beside", "Its time", "Its memory", "Times as fast"])
    }

    pub fn row(&mut self, cells: Vec<String>) {
        // A suite takes minutes, so show each row as it comes.
        eprintln!("{}", cells.join("  "));
        self.rows.push(cells);
    }

    pub fn compare(&mut self, job: &str, input: &str, ours: Cost, peer: &str, theirs: Cost) {
        let memory = |cost: Cost| cost.bytes.map_or(String::new(), megabytes);
        let ratio = format!("**{:.1}**", theirs.seconds / ours.seconds);
        let (job, input, peer) = (job.to_owned(), input.to_owned(), peer.to_owned());
        self.row(vec![job, input, time(ours.seconds), memory(ours), peer, time(theirs.seconds), memory(theirs), ratio]);
    }
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.0} µs", seconds * 1e6),
        ..1e-2 => format!("{:.1} ms", seconds * 1e3),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| {} |\n|{}", self.headings.join(" | "), "---|".repeat(self.headings.len()))?;
        self.rows.iter().try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))
    }
}
