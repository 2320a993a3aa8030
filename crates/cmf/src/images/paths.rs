//! From the path that a file gives for an image to one that leads there.

use std::path::{Component, Path, PathBuf};

use cmf_runtime::{Image, ImageSlot, Material};
use foldhash::{HashMap, HashSet};

use super::kind;
use crate::base::error::Result;
use crate::base::memory;
use crate::base::side_files::Reach;

/// Gives each path the form that is kept: from the model's folder, and spelled as the file is. With
/// no `reach`, nothing is looked up. Returns notes.
pub(crate) fn settle_paths(materials: &mut [Material], reach: Option<&Reach>) -> Result<Vec<String>> {
    let (mut known, mut notes) = (HashMap::<String, String>::default(), Vec::new());
    for material in materials {
        for &slot in ImageSlot::ALL {
            let path = &mut material.textures[slot];
            if !path.is_empty() {
                known.try_reserve(1)?;
                let settled = |given: &String| {
                    reach.and_then(|reach| found(given, reach, &mut notes)).unwrap_or_else(|| portable(given))
                };
                *path = memory::string(known.entry(std::mem::take(path)).or_insert_with_key(settled))?;
            }
        }
    }
    Ok(notes)
}

/// Exporters write paths on the artist's machine, and the images then come beside the model or in
/// a `textures` folder. A relative path that leads to a file is never doubted.
fn found(given: &str, reach: &Reach, notes: &mut Vec<String>) -> Option<String> {
    let (given, home) = (with_slashes(given), reach.home()?);
    if !climbs(Path::new(&given)) && Path::new(&given).is_relative() && home.join(&given).is_file() {
        return Some(given);
    }
    let file = |path: &str| reach.find(Path::new(path)).ok().filter(|file| file.is_file());
    let from_home = |file: PathBuf| {
        let inner = file.strip_prefix(if home == Path::new(".") { Path::new("") } else { home }).ok();
        // Only at its start can a path climb and still lead to the image from another folder.
        let is_plain =
            |inner: &&Path| inner.is_relative() && !inner.components().skip_while(is_up).any(|part| is_up(&part));
        inner.filter(is_plain).map_or_else(|| leading(home, &file), text)
    };
    let (own, name) = (file(&given), file_name(&given));
    if own.as_ref().is_some_and(|own| Path::new(&given).is_relative() || reach.allowed(own).is_ok()) {
        return from_home(own?);
    }
    let mut guesses = [name.to_owned(), format!("textures/{name}")].into_iter().filter_map(|guess| file(&guess));
    let Some(guess) = guesses.find(|guess| reach.allowed(guess).is_ok()) else { return from_home(own?) };
    let path = from_home(guess)?;
    if path.starts_with("../") {
        notes.push(format!("image \"{given:.200}\" is not there, so \"{path}\" is taken for it"));
    }
    Some(path)
}

fn is_up(part: &Component) -> bool {
    *part == Component::ParentDir
}

fn climbs(path: &Path) -> bool {
    path.components().any(|part| is_up(&part))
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

/// A file name for an image from inside a model. With the `stem` of the output in it, no other
/// model's image has the same.
pub(super) fn for_embedded(stem: &str, image: &Image, number: u32) -> String {
    let plain = |text: &str, joint| {
        String::from_iter(text.chars().take(50).map(|c| if c.is_alphanumeric() || c == '-' { c } else { joint }))
    };
    let mut start = plain(stem, '_');
    if start != stem {
        start += &format!("-{:08x}", crc32fast::hash(stem.as_bytes()));
    }
    let own = Path::new(&*image.name).file_stem().unwrap_or_default().to_string_lossy();
    let own = if own.is_empty() { number.to_string() } else { plain(&own, '-') };
    format!("{start}_{own}.{}", kind::extension(&image.media_type))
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
