//! Writing images beside an output, and never over a file that someone else put there.
//!
//! An image has no room for a mark, so each folder that gets copies has a list of them. A line says what
//! was written and where it came from. Lines are only ever added.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use cmf_runtime::Image;
use foldhash::HashMap;

use super::remake::Cache;
use super::shelf::{Shelf, Shelved, lock};
use crate::base::error::{Error, ErrorKind, Result};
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
    /// Each file that is spoken for, with the checksum of its bytes.
    claims: Mutex<HashMap<PathBuf, u32>>,
    pub(super) remade: Cache,
    pub(super) shelf: Shelf,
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
            return Ok(known.clone());
        }
        placed.try_reserve(1)?;
        Ok(placed.entry(key).insert_entry(place()?).get().clone())
    }

    /// Asks for `path` on behalf of an image. `origin` is the same number whenever it comes from the same place.
    pub(super) fn claim(&self, path: &Path, origin: u32, shelved: &Shelved) -> Result<Claim> {
        let image = &shelved.get()?;
        let (mut claims, checksum) = (lock(&self.claims), crc32fast::hash(&image.bytes));
        if claims.get(path).is_some_and(|&claimed| claimed != checksum) {
            return Ok(Claim::Taken);
        }
        let claim = match State::of(path, origin, image)? {
            State::Foreign => return Ok(Claim::Foreign),
            State::Taken => return Ok(Claim::Taken),
            State::Done => None,
            State::Unlisted | State::Due => Some(shelved.clone()),
        };
        claims.try_reserve(1)?;
        claims.insert(path.to_owned(), checksum);
        Ok(Claim::Ours(Arc::new(Pending { path: path.to_owned(), origin, image: Mutex::new(claim) })))
    }
}

/// How a place on the disk stands to an image.
#[derive(PartialEq)]
enum State {
    /// It has the image.
    Done,
    /// It has the image, but as our copy from another origin only.
    Unlisted,
    /// It is free, or has an older copy from this origin alone.
    Due,
    /// It has our copy of an image from another origin.
    Taken,
    Foreign,
}

impl State {
    fn of(path: &Path, origin: u32, image: &Image) -> Result<Self> {
        let Ok(metadata) = path.symlink_metadata() else { return Ok(Self::Due) };
        if !path.is_file() {
            return Ok(Self::Foreign);
        }
        let old = fs::read(path).map_err(|error| Error::from(error).in_file(path))?;
        let (list, start) = (fs::read(list_for(path)).unwrap_or_default(), describe(path, &old));
        let lines = list.split(|&byte| byte == b'\n').filter(|_| !metadata.is_symlink());
        let origins = lines.filter_map(|line| line.strip_prefix(start.as_bytes()));
        let is_own = Vec::from_iter(origins.map(|listed| listed == format!("{origin:08x}").as_bytes()));
        Ok(match (old == *image.bytes, is_own.contains(&true), is_own.contains(&false)) {
            (true, false, true) => Self::Unlisted,
            (true, ..) => Self::Done,
            (false, _, true) => Self::Taken,
            (false, true, false) => Self::Due,
            (false, false, false) => Self::Foreign,
        })
    }
}

/// A copy that the first conversion to succeed will write.
pub(super) struct Pending {
    path: PathBuf,
    origin: u32,
    image: Mutex<Option<Shelved>>,
}

impl Pending {
    pub(super) fn write(&self) -> Result<()> {
        let (Self { path, origin, .. }, mut waiting) = (self, lock(&self.image));
        let Some(image) = &waiting.as_ref().map(Shelved::get).transpose()? else { return Ok(()) };
        let in_list = |error| Error::from(error).in_file(list_for(path));
        // Another program may have come between, and none can while the list is locked.
        let mut list = locked(&list_for(path)).map_err(in_list)?;
        let state = State::of(path, *origin, image)?;
        if matches!(state, State::Taken | State::Foreign) {
            let cause =
                "another job has just put a different image here; convert again, and this one takes another name";
            return Err(Error::new(ErrorKind::Protected, cause).in_file(path));
        }
        // The line comes first, so that a kill leaves no copy that seems to be someone else's.
        if state != State::Done {
            list.write_all(format!("{}{origin:08x}\n", describe(path, &image.bytes)).as_bytes()).map_err(in_list)?;
        }
        if state == State::Due {
            replace_file(path, &image.bytes)?;
        }
        *waiting = None;
        Ok(())
    }
}

fn locked(list: &Path) -> io::Result<File> {
    fs::create_dir_all(folder_of(list))?;
    let file = File::options().create(true).read(true).append(true).open(list)?;
    file.lock().map(|()| file)
}

fn list_for(path: &Path) -> PathBuf {
    folder_of(path).join(LIST)
}

/// A line of the list, up to the origin.
fn describe(path: &Path, bytes: &[u8]) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!("{}\t{}\t{:08x}\t", printable(&name), bytes.len(), crc32fast::hash(bytes))
}
