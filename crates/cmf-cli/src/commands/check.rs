//! `cmf check FILE...`

use std::time::Instant;

use cmf::{Edits, LoadOptions};

use crate::failure::{self, Result};
use crate::flags::Models;
use crate::{batch, input, words};

pub fn run(Models { files, reading, running }: &Models) -> Result {
    let options = reading.options(Edits::default(), running);
    let messages = running.messages();
    let sizes = Vec::from_iter(files.iter().map(|file| input::size(file)));
    failure::unless_any(batch::run(&sizes, running, |index, threads| {
        let (start, name) = (Instant::now(), input::name(&files[index]));
        let checked =
            input::read(&files[index], |source| cmf::check(source, &LoadOptions { threads, ..options.clone() }))?;
        messages.notes(name, &checked.source);
        let facts = [
            words::count(checked.triangles, "triangle"),
            words::count(checked.vertices, "vertex"),
            words::bytes(checked.source.bytes),
            words::time(start.elapsed()),
        ];
        messages.summary(&format!("{}: ok, {}", name.display(), facts.join(", ")));
        Ok(())
    }))
}
