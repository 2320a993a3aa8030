//! `bob [OPTION] FILE...`

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Instant;

use cmf::{Edits, Format, LoadOptions, Normals, SaveOptions};

use super::options::for_one_of_many;
use crate::failure::{self, Failure, Result};
use crate::flags::Bob;
use crate::{batch, input, interrupt};

pub fn run(flags: &Bob) -> Result {
    if flags.info { count(flags) } else { convert(flags) }
}

fn convert(flags: &Bob) -> Result {
    let format = flags.format();
    let save = SaveOptions { format: Some(format), name: flags.name.clone(), force: flags.force, ..Default::default() };
    save.validate(format).map_err(Failure::usage)?;
    flags.geometry.check_axes(flags.files.iter().map(|file| flags.reading.from.or(Format::of_path(file))))?;
    let load = flags.reading.options(flags.geometry.edits()?, &flags.running);

    let (mut files, mut refused) = (flags.files.clone(), 0);
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(located(file)));
    // Left among the others, `a.bob` would also stop `a.obj` for making the same output.
    for file in files.extract_if(.., |file| Format::of_path(file) == Some(format)) {
        Failure::in_file(&file, format!("it is {format} already; see `bob -h` for the other outputs")).report();
        refused += 1;
    }
    let output = |file: &Path| file.with_extension(format.extension());
    let clashes = batch::clashes(files.len(), |index| output(&located(&files[index])));
    for group in &clashes {
        batch::clash(group.iter().map(|&index| files[index].clone()), &output(&files[group[0]])).report();
    }
    let clashing: HashSet<_> = clashes.into_iter().flatten().collect();
    let files = Vec::from_iter((0..files.len()).filter(|index| !clashing.contains(index)).map(|index| &files[index]));

    interrupt::clean_up_on_signals()?;
    let sizes = Vec::from_iter(files.iter().map(|file| input::size(file)));
    let failed = batch::run(&sizes, &flags.running, |index, threads| {
        let (start, input, output) = (Instant::now(), files[index], output(files[index]));
        let (mut load, save) = (for_one_of_many(&load, input, threads), SaveOptions { threads, ..save.clone() });
        // The original BOB reads no materials, and its bytes stay.
        load.edits.keep_uvs = load.format.or(Format::of_path(input)) == Some(Format::Obj);
        let converted = cmf::convert(input, &output, &load, &save)?;
        flags.running.messages().converted(input, &output, &converted, start.elapsed());
        Ok(())
    });
    failure::unless_any(refused + clashing.len() + failed)
}

/// The same path however the file's folder is spelled.
fn located(file: &Path) -> PathBuf {
    let folder = Path::new(".").join(file).parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(file.file_name()).map_or_else(|| file.to_owned(), |(folder, name)| folder.join(name))
}

fn count(flags: &Bob) -> Result {
    let options = flags.reading.options(Edits { normals: Normals::AsStored, ..Edits::default() }, &flags.running);
    let sizes = Vec::from_iter(flags.files.iter().map(|file| input::size(file)));
    let counts = vec![OnceLock::new(); sizes.len()];
    let failed = batch::run(&sizes, &flags.running, |index, threads| {
        let mesh = cmf::load(&flags.files[index], &LoadOptions { threads, ..options.clone() })?.mesh;
        let uvs = mesh.uvs().map_or(0, |uvs| uvs.values().len());
        let normals = mesh.normals().map_or(0, |normals| normals.values().len());
        counts[index].get_or_init(|| [mesh.positions().values().len(), uvs, normals, mesh.triangle_count()]);
        Ok(())
    });

    let lines = |[vertices, uvs, normals, triangles]: [usize; 4]| {
        format!("Vertex count: {vertices}\nUV count: {uvs}\nNormal count: {normals}\nTriangle count: {triangles}\n")
    };
    let (mut stdout, mut total) = (io::stdout().lock(), [0; 4]);
    for (file, &counts) in flags.files.iter().zip(&counts).filter_map(|(file, counts)| Some((file, counts.get()?))) {
        writeln!(stdout, "For \"{}\":\n\n{}", cmf::printable(&file.to_string_lossy()), lines(counts))?;
        total = std::array::from_fn(|kind| total[kind] + counts[kind]);
    }
    write!(stdout, "Total:\n\n{}", lines(total))?;
    failure::unless_any(failed)
}
