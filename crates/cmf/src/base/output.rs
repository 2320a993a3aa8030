//! Replacing a file so that a failure or a kill leaves the old one whole.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::error::Result;

/// The temporary files of all saves under way.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the temporary file of every save under way, and makes those and later saves wait for
/// ever. It is for a program that is about to exit, as on Ctrl-C.
pub fn abandon_saves() {
    let files = unfinished();
    files.iter().for_each(|file| drop(fs::remove_file(file)));
    std::mem::forget(files);
}

/// Writes a file with the care that a save takes: if that fails, a file that was there stays whole.
pub fn replace_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let replace = |mut output: Output| {
        output.write_all(bytes)?;
        output.commit(false)
    };
    Output::create(path.as_ref()).and_then(replace).map_err(|error| error.in_file(path))
}

/// A file being written. It takes its place at [`commit`](Self::commit), or else vanishes.
pub(crate) struct Output {
    file: File,
    /// `None` when writing straight to a device or a pipe.
    rename: Option<Rename>,
}

struct Rename {
    from: PathBuf,
    to: PathBuf,
    is_done: bool,
}

impl Output {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        // Opening the old file refuses one that the user may not write, as a rename would not.
        let permissions = match File::options().write(true).open(path) {
            Ok(file) => match file.metadata() {
                Ok(old) if old.is_file() => Some(old.permissions()),
                _ => return Ok(Self { file, rename: None }),
            },
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        let output = Self::temporary(std::path::absolute(behind_links(path))?)?;
        if let Some(permissions) = permissions {
            output.file.set_permissions(permissions)?;
        }
        Ok(output)
    }

    /// A file in `folder` to write and read back, and never to commit.
    pub(crate) fn scratch(folder: &Path) -> Result<Self> {
        Self::temporary(std::path::absolute(folder)?.join("scratch"))
    }

    fn temporary(to: PathBuf) -> Result<Self> {
        let mut files = unfinished();
        // The `tempfile` crate's names need `thread::current`, which aborts if memory has run out.
        let from = folder_of(&to).join(format!(".cmf-{:016x}.tmp", RandomState::new().hash_one(std::process::id())));
        // Without the name of a temporary file that the user never asked for.
        let unnamed = |error: io::Error| match error.kind() {
            kind @ io::ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist; make that first"),
            kind => kind.into(),
        };
        let file = File::create_new(&from).map_err(unnamed)?;
        files.push(from.clone());
        Ok(Self { file, rename: Some(Rename { from, to, is_done: false }) })
    }

    pub(crate) fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// With `sync`, the bytes reach the disk before the old file goes.
    pub(crate) fn commit(self, sync: bool) -> Result<()> {
        if sync && self.rename.is_some() {
            self.file.sync_all()?;
        }
        drop(self.file);
        let Some(mut rename) = self.rename else { return Ok(()) };
        Ok(fs::rename(&rename.from, &rename.to).map(|()| rename.is_done = true)?)
    }
}

impl Drop for Rename {
    fn drop(&mut self) {
        let mut files = unfinished();
        if !self.is_done {
            let _ = fs::remove_file(&self.from);
        }
        files.retain(|file| *file != self.from);
        // A host's leak checker should find nothing of ours.
        files.shrink_to_fit();
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    b.exists() && b.canonicalize().is_ok_and(|b| a.canonicalize().is_ok_and(|a| a == b))
}

/// Where symbolic links lead, even if nothing is there yet. Opening the path has ruled out a loop.
fn behind_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(64).last().unwrap_or_default()
}

/// Where a writer sends its bytes.
pub(crate) struct Sink<'a> {
    to: Destination<'a>,
    written: u64,
}

enum Destination<'a> {
    /// A write costs more than a small section's bytes, so those are gathered.
    File(BufWriter<&'a mut Output>),
    Writer(&'a mut (dyn Write + Send)),
}

impl<'a> Sink<'a> {
    pub(crate) fn file(output: &'a mut Output) -> Self {
        Self { to: Destination::File(BufWriter::new(output)), written: 0 }
    }

    pub(crate) fn writer(writer: &'a mut (dyn Write + Send)) -> Self {
        Self { to: Destination::Writer(writer), written: 0 }
    }

    pub(crate) fn written(&self) -> u64 {
        self.written
    }

    pub(crate) fn put<T: bytemuck::NoUninit>(&mut self, values: &[T]) -> Result<()> {
        Ok(self.write_all(bytemuck::cast_slice(values))?)
    }

    /// Says that `bytes` more are coming. Reserving them at once makes writing them faster.
    pub(crate) fn expect(&mut self, bytes: u64) {
        #[cfg(target_os = "linux")]
        if let (Destination::File(output), true) = (&self.to, bytes >= 1 << 18) {
            // Only a hint: if space is short, the writes say so.
            let _ = rustix::fs::fallocate(
                &output.get_ref().file,
                rustix::fs::FallocateFlags::KEEP_SIZE,
                self.written,
                bytes,
            );
        }
        let _ = bytes;
    }

    fn inner(&mut self) -> &mut (dyn Write + Send) {
        match &mut self.to {
            Destination::File(output) => output,
            Destination::Writer(writer) => writer,
        }
    }
}

impl cmf_runtime::container::Destination for Sink<'_> {
    fn expect(&mut self, bytes: u64) {
        Sink::expect(self, bytes);
    }
}

impl Write for Sink<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner().write(bytes).inspect(|&len| self.written += len as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner().flush()
    }
}
