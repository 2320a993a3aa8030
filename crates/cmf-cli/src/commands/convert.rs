//! `cmf INPUT OUTPUT`

use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Instant;

use cmf::{ErrorKind, Format, Layout, Target};

use super::{folder, options};
use crate::failure::{Failure, Result, forbid};
use crate::flags::Convert;
use crate::input::{self, is_pipe};
use crate::{depfile, interrupt};

pub fn run(flags: &Convert) -> Result {
    let (input, output) = flags.input.as_deref().zip(flags.output.as_deref()).expect("clap requires both");
    if let Some(third) = flags.surplus.first() {
        let advice = "cmf takes one input and one output; to convert many models, give it their folder";
        return Err(Failure::usage(format!("{}: {advice}", third.display())));
    }
    if let Some(depfile) = &flags.depfile {
        let is_side_file = |extension: &OsStr| ["mtl", "bin"].iter().any(|side| extension.eq_ignore_ascii_case(side));
        let is_model = Format::of_path(depfile).is_some()
            || depfile.extension().is_some_and(is_side_file)
            || [input, output].contains(&depfile.as_path());
        forbid([
            (is_pipe(output), "--depfile needs a file as the output"),
            (is_model || is_pipe(depfile), "--depfile needs a file of its own, such as model.d"),
        ])?;
        // Names that it cannot spell are refused before anything is written.
        depfile::rule(output, Some(input), &[])?;
        if !flags.writing.force {
            depfile::ensure_ours(depfile, output)?;
        }
    }
    if !is_pipe(input) && input.is_dir() { folder::run(input, output, flags) } else { file(input, output, flags) }
}

fn file(input: &Path, output: &Path, flags: &Convert) -> Result {
    let start = Instant::now();
    let format = output_format(output, flags.writing.to)?;
    let named = flags.reading.from.or(Format::of_path(input));
    flags.geometry.check_axes([named].into_iter())?;
    let layout = match named {
        Some(named) if named != Format::Cmf => Some(Layout::default()),
        // Only a regular file can be read twice. If this fails, converting says why.
        _ if input.is_file() && !is_pipe(input) => cmf::layout_of(input).ok().flatten(),
        _ => None,
    };
    let (load, save) = options::for_output(flags, format, layout)?;
    let messages = flags.running.messages();

    let mut stdout = io::stdout();
    let (target, name) = if is_pipe(output) {
        let is_binary = !matches!(format, Format::Obj | Format::Header);
        forbid([(is_binary && stdout.is_terminal(), "the output is binary; send it to a file or a pipe")])?;
        (Target::Writer(&mut stdout), Path::new("standard output"))
    } else {
        interrupt::clean_up_on_signals()?;
        (Target::Path(output), output)
    };
    // A bar would be drawn into a model that goes to the same terminal.
    let progress = (!is_pipe(output)).then(|| messages.progress(1, input::size(input)));
    // The library names the files at fault, but it knows no name for a writer.
    let named = |error: cmf::Error| if matches!(error.kind(), ErrorKind::Io(_)) { error.in_file(name) } else { error };
    let converted = input::read(input, |source| cmf::convert(source, target, &load, &save).map_err(named))?;
    drop(progress);

    if let Some(path) = &flags.depfile {
        let input = Some(input).filter(|input| !is_pipe(input));
        cmf::replace_file(path, &depfile::rule(output, input, &converted.source.side_files)?)?;
    }
    messages.converted(input::name(input), name, &converted, start.elapsed());
    Ok(())
}

fn output_format(output: &Path, to: Option<Format>) -> Result<Format> {
    let wrong = |cause: &str| Err(Failure::usage(format!("{}: {cause}", output.display())));
    match (to, Format::of_path(output)) {
        _ if is_pipe(output) => Ok(to.unwrap_or(Format::Cmf)),
        _ if output.is_dir() => wrong("this is a folder; name a file in it, or give a folder as the input"),
        // The file would be read back as what it is not, or replace a model that someone made.
        (Some(to), Some(named)) if to != named => wrong(&format!("--to asks for {to}; change one of the two")),
        (Some(format), _) | (_, Some(format)) => Ok(format),
        (None, None) => wrong("the extension names no format; use .cmf, .bob, .ibo, .h, .obj or .glb, or --to"),
    }
}
