//! The files that a model names, such as material libraries and buffers. A model may come from a
//! stranger, so it reaches only regular files under its own folder or under the asset root.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use cmf_runtime::{Setting, message};
use foldhash::HashMap;

use super::error::{Error, ErrorKind, Result};
use super::input::Input;
use super::limits::Limits;
use super::listings::Listings;
use super::output::folder_of;

/// `LoadOptions::asset_root`.
pub const ASSET_ROOT: Setting = Setting::new("asset-root");

/// Supplies a model's side files in place of the file system.
#[derive(Clone)]
pub struct Resolver(Arc<Resolve>);

type Resolve = dyn Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync;

impl Resolver {
    /// `resolve` gets each path as the model gives it, which may be any path at all, and returns
    /// that file's bytes.
    pub fn new(resolve: impl Fn(&Path) -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(resolve))
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Resolver")
    }
}

/// The files that one model may open.
#[derive(Debug, Default)]
pub(crate) struct Reach {
    /// The model's folder, unless it is in memory, and then the asset roots.
    pub(crate) roots: Vec<PathBuf>,
    /// The model's file, for errors in what it names.
    pub(crate) model: Option<PathBuf>,
    pub(crate) resolver: Option<Resolver>,
    pub(crate) limits: Limits,
    pub(crate) listings: Arc<Listings>,
}

impl Reach {
    /// The folder that the model's paths start from, if they lead to files.
    pub(crate) fn home(&self) -> Option<&Path> {
        self.roots.first().filter(|_| self.resolver.is_none()).map(PathBuf::as_path)
    }

    /// What `name` leads to, whether or not that may be opened.
    pub(crate) fn find(&self, name: &Path) -> Result<PathBuf> {
        if name.as_os_str().as_encoded_bytes().windows(3).any(|three| three == b"://") {
            return Err(refused("it is a URL, and those are never followed"));
        }
        // Merely looking at `//host/share` would make Windows connect to the host.
        if matches!(name.as_os_str().as_encoded_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]) {
            return Err(refused("it is on another machine"));
        }
        if self.home().is_none() {
            return Err(
                refused("the model has no folder to look in").advising(message!["; name one with ", ASSET_ROOT])
            );
        }
        let found = self.roots.iter().find_map(|root| self.listings.find(root, name));
        found.ok_or_else(|| Error::new(ErrorKind::Io(io::ErrorKind::NotFound), "no such file"))
    }

    /// A file that may be opened, with any link to it resolved, and the way there from the first root that holds it.
    pub(crate) fn allowed(&self, path: &Path) -> Result<(PathBuf, PathBuf)> {
        // A plain file right beside the model is the usual case, and has no links to resolve.
        if let Some(name) = path.file_name().filter(|_| self.home() == Some(folder_of(path)))
            && path.symlink_metadata()?.is_file()
        {
            return Ok((path.to_owned(), name.into()));
        }
        let real = path.canonicalize()?;
        let inner =
            self.roots.iter().find_map(|root| Some(real.strip_prefix(root.canonicalize().ok()?).ok()?.to_owned()));
        let outside =
            || refused("it is outside the model's folder").advising(message!["; allow its folder with ", ASSET_ROOT]);
        let inner = inner.ok_or_else(outside)?;
        real.is_file().then_some((real, inner)).ok_or_else(|| refused("it is not a regular file"))
    }

    /// What `name` holds, and its file unless the resolver gave it.
    pub(crate) fn open(&self, name: &Path) -> Result<(Input<'static>, Option<PathBuf>)> {
        self.open_if(name, |_| Ok(()))
    }

    /// `vet` sees the real path first.
    fn open_if(&self, name: &Path, vet: impl FnOnce(&Path) -> Result<()>) -> Result<(Input<'static>, Option<PathBuf>)> {
        if let Some(Resolver(resolve)) = &self.resolver {
            return Ok((Input::Memory(resolve(name)?.into()), None));
        }
        let path = self.find(name)?;
        let (real, _) = self.allowed(&path)?;
        vet(&real)?;
        Ok((Input::open(&real)?, Some(path)))
    }
}

/// The side files of a model that is being read.
#[derive(Default)]
pub(crate) struct SideFiles {
    pub(crate) reach: Arc<Reach>,
    /// Each file that was opened.
    pub(crate) opened: Vec<PathBuf>,
    /// How often each was, by its real path.
    readings: HashMap<PathBuf, u8>,
}

/// A path has endless spellings, by which a small model could have one file read without end.
const MOST_READINGS: u8 = 16;

impl SideFiles {
    pub(crate) fn new(reach: Arc<Reach>) -> Self {
        Self { reach, ..Self::default() }
    }

    /// Opens the file that the model calls `name`. An error's text starts with that name.
    pub(crate) fn open(&mut self, name: &[u8]) -> Result<Input<'static>> {
        let mut is_first = false;
        let count = |real: &Path| {
            let readings = self.readings.entry(real.to_owned()).or_default();
            if *readings == MOST_READINGS {
                return Err(Error::limit(format!("not opened: the model names it more than {MOST_READINGS} times")));
            }
            (is_first, *readings) = (*readings == 0, *readings + 1);
            Ok(())
        };
        let named = |error: Error| error.within(format_args!("\"{}\"", String::from_utf8_lossy(name)));
        let (input, path) = self.reach.open_if(&path_from(name), count).map_err(named)?;
        self.opened.extend(path.filter(|_| is_first));
        Ok(input)
    }
}

fn refused(why: &str) -> Error {
    Error::new(ErrorKind::Io(io::ErrorKind::PermissionDenied), format!("not opened: {why}"))
}

fn path_from(name: &[u8]) -> PathBuf {
    let name: Vec<u8> = name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&name).into_owned().into();
}
