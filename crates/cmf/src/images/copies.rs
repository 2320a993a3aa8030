//! Writing images beside an output, and never over a file that someone else put there.
//!
//! An image has no room for a mark, so each folder that gets copies has a list of them. A line says what
//! was written and where it came from. Lines are only ever added, so that programs running at once need
//! no lock.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cmf_runtime::Image;
use foldhash::HashMap;

use crate::base::error::{Error, Result};
use crate::base::output::{folder_of, replace_file};
use crate::base::text::printable;

const LIST: &str = ".cmf-images";

/// Where a path of a model leads in an output.
#[derive(Clone)]
pub(super) struct Placed {
    pub(super) path: String,
    /// Whether that is a file, or will be.
    pub(super) leads_to_a_file: bool,
    /// The file that the source's path led to.
    pub(super) source: Option<PathBuf>,
    pub(super) copy: Option<Arc<Pending>>,
    pub(super) note: Option<String>,
}

/// What the conversions of one job know of each other's images.
#[derive(Default)]
pub(crate) struct Copies {
    /// By the model's folder, the path in the model, and the output's folder.
    placed: Mutex<HashMap<(PathBuf, String, PathBuf), Placed>>,
    /// Each file that is spoken for, with its origin and the checksum of its bytes.
    claims: Mutex<HashMap<PathBuf, ([u32; 2], Arc<Pending>)>>,
}

/// Who has a place.
pub(super) enum Claim {
    Ours(Arc<Pending>),
    /// Our copy of another image.
    Taken,
    /// A different file that we did not put there.
    Foreign,
}

impl Copies {
    /// What `place` gave when it was first called for these.
    pub(super) fn once(&self, key: (&Path, &str, &Path), place: impl FnOnce() -> Result<Placed>) -> Result<Placed> {
        let key = (key.0.to_owned(), key.1.to_owned(), key.2.to_owned());
        let mut placed = lock(&self.placed);
        if let Some(known) = placed.get(&key) {
            return Ok(Placed { note: None, ..known.clone() });
        }
        placed.try_reserve(1)?;
        Ok(placed.entry(key).insert_entry(place()?).get().clone())
    }

    /// Asks for `path` on behalf of `image`. `origin` is the same number whenever it comes from the same place.
    pub(super) fn claim(&self, path: &Path, origin: u32, image: &Arc<Image<'static>>) -> Result<Claim> {
        let (mut claims, checksum) = (lock(&self.claims), crc32fast::hash(&image.bytes));
        if let Some(([owner, same], pending)) = claims.get(path) {
            return Ok(if *owner == origin || *same == checksum { Claim::Ours(pending.clone()) } else { Claim::Taken });
        }
        let is_there = match path.symlink_metadata() {
            Err(_) => false,
            Ok(_) if !path.is_file() => return Ok(Claim::Foreign),
            Ok(metadata) => {
                let old = fs::read(path).map_err(|error| Error::from(error).in_file(path))?;
                if old != *image.bytes {
                    let (list, start) = (fs::read(list_for(path)).unwrap_or_default(), describe(path, &old));
                    let origins = Vec::from_iter(
                        list.split(|&byte| byte == b'\n').filter_map(|line| line.strip_prefix(start.as_bytes())),
                    );
                    if origins.is_empty() || metadata.is_symlink() {
                        return Ok(Claim::Foreign);
                    } else if !origins.contains(&format!("{origin:08x}").as_bytes()) {
                        return Ok(Claim::Taken);
                    }
                }
                old == *image.bytes
            }
        };
        let pending =
            Arc::new(Pending { path: path.to_owned(), origin, image: Mutex::new((!is_there).then(|| image.clone())) });
        claims.try_reserve(1)?;
        claims.insert(path.to_owned(), ([origin, checksum], pending.clone()));
        Ok(Claim::Ours(pending))
    }
}

/// A copy that the first conversion to succeed will write.
pub(super) struct Pending {
    path: PathBuf,
    origin: u32,
    image: Mutex<Option<Arc<Image<'static>>>>,
}

impl Pending {
    pub(super) fn write(&self) -> Result<()> {
        let mut waiting = lock(&self.image);
        let Some(image) = &*waiting else { return Ok(()) };
        let (line, list) =
            (format!("{}{:08x}\n", describe(&self.path, &image.bytes), self.origin), list_for(&self.path));
        // The line comes first, so that a kill leaves no copy that seems to be someone else's.
        let record = || {
            fs::create_dir_all(folder_of(&self.path))?;
            File::options().create(true).append(true).open(&list)?.write_all(line.as_bytes())
        };
        record().map_err(|error| Error::from(error).in_file(&list))?;
        replace_file(&self.path, &image.bytes)?;
        *waiting = None;
        Ok(())
    }
}

fn list_for(path: &Path) -> PathBuf {
    folder_of(path).join(LIST)
}

/// A line of the list, up to the origin.
fn describe(path: &Path, bytes: &[u8]) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!("{}\t{}\t{:08x}\t", printable(&name), bytes.len(), crc32fast::hash(bytes))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
