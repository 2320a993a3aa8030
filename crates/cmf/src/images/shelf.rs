//! Where images wait until an output needs them. Past a budget that is a temporary file, so that memory
//! does not grow with their number.

use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cmf_runtime::Image;

use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::base::output::{Output, folder_of};

const BUDGET: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Shelf(Mutex<Room>);

#[derive(Default)]
struct Room {
    held_bytes: usize,
    /// It is never committed, so it vanishes with the last image in it.
    file: Option<Arc<Mutex<Output>>>,
}

/// An image that waits.
#[derive(Clone)]
pub(super) enum Shelved {
    Held(Arc<Image<'static>>),
    Spilled { file: Arc<Mutex<Output>>, start: u64, len: usize, media_type: String },
}

impl Shelf {
    /// The temporary file lies beside the first `output` that needs it. With no output there is none.
    pub(super) fn put(&self, image: Arc<Image<'static>>, output: Option<&Path>) -> Result<Shelved> {
        let (mut room, len) = (lock(&self.0), image.bytes.len());
        let Some(output) = output.filter(|_| room.held_bytes + len > BUDGET) else {
            room.held_bytes += len;
            return Ok(Shelved::Held(image));
        };
        let mut spill = || {
            let file = match &mut room.file {
                Some(file) => file,
                none => none.insert(Arc::new(Mutex::new(Output::scratch(folder_of(output))?))),
            };
            let mut open = lock(file);
            let start = open.file().seek(SeekFrom::End(0))?;
            open.write_all(&image.bytes)?;
            Ok(Shelved::Spilled { file: file.clone(), start, len, media_type: image.media_type.to_string() })
        };
        spill().map_err(|error: Error| error.in_file(output))
    }
}

impl Shelved {
    pub(super) fn media_type(&self) -> &str {
        match self {
            Self::Held(image) => &image.media_type,
            Self::Spilled { media_type, .. } => media_type,
        }
    }

    /// It may have lost its name.
    pub(super) fn get(&self) -> Result<Arc<Image<'static>>> {
        match self {
            Self::Held(image) => Ok(image.clone()),
            Self::Spilled { file, start, len, media_type } => {
                let (mut bytes, mut open) = (memory::zeroed(*len)?, lock(file));
                open.file().seek(SeekFrom::Start(*start))?;
                open.file().read_exact(&mut bytes)?;
                Ok(Arc::new(Image::new("", media_type.clone(), bytes)))
            }
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
