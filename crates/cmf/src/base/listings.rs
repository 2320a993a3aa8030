//! Finding a file whose name is spelled in another letter case, as models made on Windows often do.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

/// The names in each folder that was searched, by their lower case. A folder is listed once, however
/// many models miss a file in it.
#[derive(Debug, Default)]
pub(crate) struct Listings(Mutex<HashMap<PathBuf, HashMap<OsString, OsString>>>);

impl Listings {
    /// `name` under `root`.
    pub(super) fn find(&self, root: &Path, name: &Path) -> Option<PathBuf> {
        name.components().try_fold(root.to_owned(), |folder, component| {
            let exact = if folder == Path::new(".") { PathBuf::from(&component) } else { folder.join(component) };
            if exact.exists() || !matches!(component, Component::Normal(_)) {
                return Some(exact);
            }
            let mut listings = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            let names = listings.entry(folder).or_insert_with_key(|folder| list(folder));
            Some(exact.with_file_name(names.get(&component.as_os_str().to_ascii_lowercase())?))
        })
    }
}

/// Of names that differ only in case, the least stays.
fn list(folder: &Path) -> HashMap<OsString, OsString> {
    let mut names = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()));
    names.sort_unstable();
    names.into_iter().rev().map(|name| (name.to_ascii_lowercase(), name)).collect()
}
