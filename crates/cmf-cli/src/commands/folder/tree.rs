//! The models under a folder, and where each one goes.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cmf::Format;
use walkdir::{DirEntry, WalkDir};

use crate::batch;
use crate::failure::{self, Failure, Result};
use crate::messages::Messages;

pub struct Tree<'a> {
    from: &'a Path,
    to: &'a Path,
    format: Format,
    /// Relative to `from`, in order of name.
    models: Vec<Box<Path>>,
    pub sizes: Vec<u64>,
    /// How many folders and models could not be looked at. The user has been told of them.
    pub unreadable: usize,
}

impl<'a> Tree<'a> {
    /// Follows links, and passes over the output folder and hidden names, such as `.git` and the
    /// `._ship.obj` that macOS leaves in archives.
    pub fn scan(from: &'a Path, to: &'a Path, format: Format, messages: Messages) -> Result<Self> {
        let mut tree = Self { from, to, format, models: Vec::new(), sizes: Vec::new(), unreadable: 0 };
        let real_to = to.canonicalize().ok();
        let is_output = |entry: &DirEntry| {
            entry.file_type().is_dir() && real_to.is_some() && entry.path().canonicalize().ok() == real_to
        };
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_model = |path: &Path| Format::of_path(path).is_some_and(Format::is_readable) && !is_hidden(path);
        let walk = WalkDir::new(from).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !(is_hidden(entry.path()) || is_output(entry))) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_model(entry.path()) => {
                    tree.models.push(entry.path().strip_prefix(from).expect("the walk starts there").into());
                }
                Ok(_) => {}
                Err(error) => match (error.path().unwrap_or(from), error.io_error()) {
                    (path, None) => messages.note(path, "not followed: it links to a folder that holds it"),
                    (path, Some(error)) if path.is_dir() || is_model(path) => {
                        Failure::in_file(path, error).report();
                        tree.unreadable += 1;
                    }
                    // A broken link to something that is no model.
                    _ => {}
                },
            }
        }
        if tree.models.is_empty() {
            return Err(Failure::in_file(from, "no models in this folder or under it"));
        }
        tree.models.sort_unstable();
        tree.sizes = (0..tree.models.len()).map(|index| crate::input::size(&tree.input(index))).collect();
        Ok(tree)
    }

    pub fn formats(&self) -> impl Iterator<Item = Option<Format>> + Clone {
        self.models.iter().map(Format::of_path)
    }

    pub fn input(&self, index: usize) -> PathBuf {
        self.from.join(&self.models[index])
    }

    pub fn output(&self, index: usize) -> PathBuf {
        self.to.join(&self.models[index]).with_extension(self.format.extension())
    }

    /// Reports each output that two models would make, or that would replace another model.
    pub fn check_outputs(&self) -> Result {
        let clashes = batch::clashes(self.models.len(), |index| self.output(index));
        let clash =
            |group: &Vec<usize>| batch::clash(group.iter().map(|&index| self.input(index)), &self.output(group[0]));
        let problems = if clashes.is_empty() { self.replaced_inputs() } else { clashes.iter().map(clash).collect() };
        problems.iter().for_each(Failure::report);
        failure::unless_any(problems.len())
    }

    /// That happens through links, and when the input folder lies inside the output folder.
    fn replaced_inputs(&self) -> Vec<Failure> {
        let all = || 0..self.models.len();
        // An output can be only an input in its own format, unless one of them is a link.
        let may_be_output = |input: &PathBuf| Format::of_path(input) == Some(self.format) || input.is_symlink();
        let inputs = all().map(|index| self.input(index)).filter(may_be_output);
        let inputs: HashSet<_> = inputs.filter_map(|input| input.canonicalize().ok()).collect();
        let replaces_another = |&index: &usize| {
            let output = self.output(index).canonicalize();
            output.is_ok_and(|output| inputs.contains(&output) && self.input(index).canonicalize().ok() != Some(output))
        };
        let failure = |index| {
            let cause = format!(
                "its output would replace the input {}; choose another output folder",
                self.output(index).display()
            );
            Failure::in_file(&self.input(index), cause)
        };
        all().filter(|_| !inputs.is_empty()).filter(replaces_another).map(failure).collect()
    }
}
