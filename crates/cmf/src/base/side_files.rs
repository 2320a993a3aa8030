//! The files that a model names, such as material libraries and buffers. A model may come from a
//! stranger, so it reaches only regular files under its own folder or under the asset root.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use cmf_runtime::{Setting, message};
use foldhash::HashMap;

use super::error::{Error, ErrorKind, Result};
use super::input::Input;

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

#[derive(Default)]
pub(crate) struct SideFiles<'a> {
    /// The model's folder; `None` for a model in memory.
    pub(crate) folder: Option<&'a Path>,
    pub(crate) asset_root: Option<&'a Path>,
    pub(crate) resolver: Option<&'a Resolver>,
    /// Each file that was opened.
    pub(crate) opened: Vec<PathBuf>,
    /// How often each was, by its real path.
    pub(crate) readings: HashMap<PathBuf, u8>,
}

/// A path has endless spellings, by which a small model could have one file read without end.
const MOST_READINGS: u8 = 16;

impl SideFiles<'_> {
    /// Opens the file that the model calls `name`. An error's text starts with that name.
    pub(crate) fn open(&mut self, name: &[u8]) -> Result<Input<'static>> {
        let opened = self.find_and_open(&path_from(name));
        opened.map_err(|error| error.within(format_args!("\"{}\"", String::from_utf8_lossy(name))))
    }

    fn find_and_open(&mut self, name: &Path) -> Result<Input<'static>> {
        if let Some(Resolver(resolve)) = self.resolver {
            return Ok(Input::Memory(resolve(name)?.into()));
        }
        if name.as_os_str().as_encoded_bytes().windows(3).any(|three| three == b"://") {
            return Err(refused("it is a URL, and those are never followed"));
        }
        // Merely looking at `//host/share` would make Windows connect to the host.
        if name.as_os_str().as_encoded_bytes().starts_with(b"//") {
            return Err(refused("it is on another machine"));
        }
        let roots: Vec<&Path> = self.folder.into_iter().chain(self.asset_root).collect();
        if roots.is_empty() {
            return Err(
                refused("the model has no folder to look in").advising(message!["; name one with ", ASSET_ROOT])
            );
        }
        let found = roots.iter().find_map(|root| find(root, name));
        let path = found.ok_or_else(|| Error::new(ErrorKind::Io(io::ErrorKind::NotFound), "no such file"))?;
        let real = path.canonicalize()?;
        if !roots.iter().any(|root| root.canonicalize().is_ok_and(|root| real.starts_with(root))) {
            return Err(
                refused("it is outside the model's folder").advising(message!["; allow its folder with ", ASSET_ROOT])
            );
        }
        if !real.is_file() {
            return Err(refused("it is not a regular file"));
        }
        let readings = self.readings.entry(real.clone()).or_default();
        if *readings == MOST_READINGS {
            return Err(Error::limit(format!("not opened: the model names it more than {MOST_READINGS} times")));
        }
        *readings += 1;
        let input = Input::open(&real)?;
        if *readings == 1 {
            self.opened.push(path);
        }
        Ok(input)
    }
}

fn refused(why: &str) -> Error {
    Error::new(ErrorKind::Io(io::ErrorKind::PermissionDenied), format!("not opened: {why}"))
}

/// `name` under `root`. Models made on Windows often spell it in another letter case.
fn find(root: &Path, name: &Path) -> Option<PathBuf> {
    name.components().try_fold(root.to_owned(), |folder, component| {
        let exact = if folder == Path::new(".") { PathBuf::from(&component) } else { folder.join(component) };
        if exact.exists() || !matches!(component, Component::Normal(_)) {
            return Some(exact);
        }
        let names = fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.file_name());
        Some(exact.with_file_name(names.filter(|other| other.eq_ignore_ascii_case(component)).min()?))
    })
}

fn path_from(name: &[u8]) -> PathBuf {
    let name: Vec<u8> = name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    #[cfg(unix)]
    return <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&name).into_owned().into();
}
