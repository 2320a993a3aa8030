//! Runs CMF beside its peers and prints the tables of `docs/benchmarks.md`.
//!
//! `cmf-bench [--write] [SUITE...]` runs the named suites, or all. `--write` also puts their tables
//! into that page. Build the commands first: `make bench` does both.

mod command;
mod inputs;
mod measure;
mod places;
mod suites;
mod table;

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument == "--write");
    if let Some(unknown) = names.iter().find(|name| suites::ALL.iter().all(|(known, _)| known != name)) {
        bail!(
            "there is no suite {unknown}; there are {}",
            Vec::from_iter(suites::ALL.iter().map(|suite| suite.0)).join(", ")
        );
    }
    for (name, run) in
        suites::ALL.iter().filter(|(name, _)| names.is_empty() || names.iter().any(|wanted| wanted == name))
    {
        let tables = run().with_context(|| format!("suite {name}"))?;
        let text = Vec::from_iter(tables.iter().map(ToString::to_string)).join("\n");
        println!("## {name}\n\n{text}");
        if !flags.is_empty() && !tables.is_empty() {
            write_to_page(name, &text)?;
        }
    }
    Ok(())
}

/// Replaces what lies between a suite's two marks.
fn write_to_page(suite: &str, tables: &str) -> Result<()> {
    let path = places::repository().join("docs/benchmarks.md");
    let page = std::fs::read_to_string(&path)?;
    let (start, end) = (format!("<!-- {suite} -->\n"), format!("<!-- end of {suite} -->"));
    let (before, rest) = page.split_once(&start).with_context(|| format!("the page lacks {start}"))?;
    let (_, after) = rest.split_once(&end).with_context(|| format!("the page lacks {end}"))?;
    Ok(std::fs::write(&path, format!("{before}{start}\n{tables}\n{end}{after}"))?)
}
