//! From the path that a file gives for an image to one that leads there.

use std::path::{Component, Path, PathBuf};

use cmf_runtime::{ImageSlot, Material};
use foldhash::{HashMap, HashSet};

use crate::base::error::Result;
use crate::base::memory;
use crate::base::side_files::Reach;

/// Gives each path the form that is kept: from the model's folder, and spelled as the file is. With
/// no `reach`, nothing is looked up.
pub(crate) fn settle_paths(materials: &mut [Material], reach: Option<&Reach>) -> Result<()> {
    let mut known = HashMap::<String, String>::default();
    for material in materials {
        for &slot in ImageSlot::ALL {
            let path = &mut material.textures[slot];
            if !path.is_empty() {
                known.try_reserve(1)?;
                let settled =
                    |given: &String| reach.and_then(|reach| found(given, reach)).unwrap_or_else(|| portable(given));
                *path = memory::string(known.entry(std::mem::take(path)).or_insert_with_key(settled))?;
            }
        }
    }
    Ok(())
}

/// Exporters write paths on the artist's machine, and the images then come beside the model or in
/// its `textures`. A file that the model may reach comes before one that it may not.
fn found(given: &str, reach: &Reach) -> Option<String> {
    let (given, home) = (with_slashes(given), reach.home()?);
    let name = file_name(&given);
    let stays_inside =
        |path: &Path| path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if stays_inside(Path::new(&given)) && home.join(&given).is_file() {
        return Some(given);
    }
    let guesses = [given.clone(), name.to_owned(), format!("textures/{name}")];
    let files = Vec::from_iter(
        guesses.iter().filter_map(|guess| reach.find(Path::new(guess)).ok()).filter(|file| file.is_file()),
    );
    let file = files.iter().find(|file| reach.allowed(file).is_ok()).or(files.first())?;
    match file.strip_prefix(home) {
        Ok(inner) => text(inner),
        Err(_) => leading(home, file),
    }
}

/// An absolute path that leads nowhere would only leak the artist's folders, so its file name stays.
fn portable(path: &str) -> String {
    let path = with_slashes(path);
    if path.starts_with('/') || path.contains(':') { file_name(&path).to_owned() } else { path }
}

/// One `/` between folders. Two at the start name another machine, and stay.
fn with_slashes(path: &str) -> String {
    let mut characters = Vec::from_iter(path.chars().map(|c| if c == '\\' { '/' } else { c }).enumerate());
    characters.dedup_by(|(at, c), (_, before)| *at > 1 && (*c, *before) == ('/', '/'));
    characters.into_iter().map(|(_, c)| c).collect()
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', ':']).next().unwrap_or_default()
}

/// The path from `folder` to `file`, which both exist.
pub(super) fn leading(folder: &Path, file: &Path) -> Option<String> {
    let parent = crate::base::output::folder_of(file).canonicalize().ok()?;
    text(&pathdiff::diff_paths(parent.join(file.file_name()?), folder.canonicalize().ok()?)?)
}

/// A path as a model holds it.
pub(super) fn text(path: &Path) -> Option<String> {
    Some(path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// `path` from `start`, with no `.` or `..`. `None` if it is absolute or climbs above where `start` begins.
pub(super) fn joined(start: &Path, path: &str) -> Option<PathBuf> {
    start.components().chain(Path::new(path).components()).try_fold(PathBuf::new(), |mut whole, part| match part {
        Component::Normal(name) => Some(whole.join(name)),
        Component::CurDir => Some(whole),
        Component::ParentDir => whole.pop().then_some(whole),
        Component::RootDir | Component::Prefix(_) => None,
    })
}

/// The paths that lead to no file, each once.
pub(crate) fn missing(materials: &[Material], reach: &Reach) -> Result<Vec<String>> {
    let (mut missing, mut seen) = (Vec::new(), HashSet::default());
    for (_, path) in materials.iter().flat_map(|material| material.textures.iter()).filter(|_| reach.home().is_some()) {
        seen.try_reserve(1)?;
        if seen.insert(path) && !reach.find(Path::new(path)).is_ok_and(|file| file.is_file()) {
            memory::push(&mut missing, memory::string(path)?)?;
        }
    }
    Ok(missing)
}
