//! `cmf FOLDER FOLDER`

mod tree;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use cmf::{Converted, FolderJob, Format, Layout, Loss, SaveOptions};
use tree::Tree;

use super::options::{for_one_of_many, for_output};
use crate::failure::{self, Failure, Result, forbid};
use crate::flags::Convert;
use crate::{batch, depfile, input, interrupt, words};

pub(super) fn run(from: &Path, to: &Path, flags: &Convert) -> Result {
    let start = Instant::now();
    let names_a_file = input::is_pipe(to) || (!to.is_dir() && (to.exists() || Format::of_path(to).is_some()));
    forbid([
        (names_a_file, "the input is a folder, so the output must be one too"),
        (flags.reading.from.is_some(), "--from cannot apply to a folder, whose files go by their extensions"),
    ])?;
    let format = flags.writing.to.unwrap_or(Format::Cmf);
    let messages = flags.running.messages();
    let tree = Tree::scan(from, to, format, messages)?;
    flags.geometry.check_axes(tree.formats())?;
    let has_cmf = tree.formats().any(|format| format == Some(Format::Cmf));
    let (load, save) = for_output(flags, format, (!has_cmf).then(Layout::default))?;
    tree.check_outputs()?;

    interrupt::clean_up_on_signals()?;
    let (job, totals) = (FolderJob::new(from, to), Mutex::new(Totals::default()));
    let failed = batch::run(&tree.sizes, &flags.running, |index, threads| {
        let (input, output) = (tree.input(index), tree.output(index));
        if let Some(folder) = output.parent().filter(|folder| !folder.is_dir()) {
            fs::create_dir_all(folder).map_err(|error| Failure::in_file(folder, error))?;
        }
        let (load, save) = (for_one_of_many(&load, &input, threads), SaveOptions { threads, ..save.clone() });
        let converted = job.convert(&input, &output, &load, &save)?;
        messages.notes(&input, &converted.source);
        let remarks = [converted.source.offset.map(words::offset), words::damage(&converted.saved.damaged_parts)];
        converted.saved.notes.iter().chain(remarks.iter().flatten()).for_each(|remark| messages.note(&output, remark));
        let rule = flags.depfile.as_ref().map(|_| depfile::rule(&output, Some(&input), &converted.source.side_files));
        let rule = rule.transpose()?.map(|rule| (index, rule));
        let mut totals = totals.lock().expect("no worker panics");
        totals.rules.extend(rule);
        totals.add(&converted);
        Ok(())
    });

    let totals = totals.into_inner().expect("no worker panics");
    if !totals.left_out.is_empty() {
        let kinds = Vec::from_iter(
            totals.left_out.iter().map(|(what, &files)| format!("{what} ({})", words::count(files, "file"))),
        );
        let advice = words::scene_advice(totals.left_out.keys().copied(), save.layout == Some(Layout::V3));
        messages.note(to, &format!("written without the sources' {}{advice}", words::list(&kinds)));
    }
    let mut facts = vec![words::count(totals.files, "file"), words::count(totals.triangles, "triangle")];
    facts.push(words::count(totals.vertices, "vertex"));
    facts.push(format!("{} -> {}", words::bytes(totals.read), words::bytes(totals.written)));
    facts.push(words::time(start.elapsed()));
    facts.extend(words::losses(&Vec::from_iter(totals.position_bits), totals.position_error, totals.collapsed));
    facts.extend(words::motion_errors(totals.motion_errors));
    let failed = failed + tree.unreadable;
    facts.extend((failed > 0).then(|| format!("{} failed", words::number(failed))));
    messages.summary(&format!("{}: {}", to.display(), facts.join(", ")));
    if let Some(path) = &flags.depfile {
        cmf::replace_file(path, &Vec::from_iter(totals.rules.into_values().flatten()))?;
    }
    failure::unless_any(failed)
}

/// Sums over the files that were converted.
#[derive(Default)]
struct Totals {
    files: usize,
    triangles: usize,
    vertices: usize,
    read: u64,
    written: u64,
    position_bits: BTreeSet<u8>,
    position_error: Option<f64>,
    collapsed: usize,
    /// The worst of cutting influences, and of quantising clips.
    motion_errors: [Option<f64>; 2],
    /// How many files lost each thing.
    left_out: BTreeMap<Loss, usize>,
    /// Each file's part of the dependency file.
    rules: BTreeMap<usize, Vec<u8>>,
}

impl Totals {
    fn add(&mut self, converted: &Converted) {
        let Converted { source, saved, .. } = converted;
        self.files += 1;
        self.triangles += saved.triangles;
        self.vertices += saved.vertices;
        self.read += source.bytes;
        self.written += saved.bytes;
        self.position_error = self.position_error.into_iter().chain(saved.position_error).reduce(f64::max);
        let own = saved.scene.as_ref().map_or([None; 2], |scene| [scene.influence_error, scene.clip_error]);
        self.motion_errors = [0, 1].map(|kind| self.motion_errors[kind].into_iter().chain(own[kind]).reduce(f64::max));
        self.position_bits.extend(saved.position_bits);
        self.collapsed += saved.collapsed;
        converted.losses().into_iter().for_each(|what| *self.left_out.entry(what).or_default() += 1);
    }
}
