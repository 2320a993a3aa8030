//! What follows the header of classic and version 1 CMF: bytes that are stored, or in one zstd frame.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
use zstd::stream::read::Decoder;
use zstd::stream::write::Encoder;
use zstd::zstd_safe::CParameter;

use super::blocks::Out;
use crate::base::error::{Error, Place, Result};
use crate::base::input::Input;
use crate::base::limits::{Limits, MOST_ZSTD_GROWTH};
use crate::base::output::Sink;
use crate::base::{memory, parallel};

/// The payload, read from front to back.
pub(crate) struct Payload<'a> {
    bytes: Bytes<'a>,
    len: u64,
    done: u64,
}

enum Bytes<'a> {
    Stored { input: &'a Input<'a>, start: u64 },
    Zstd(Decoder<'static, Box<dyn BufRead + Send + 'a>>),
}

impl<'a> Payload<'a> {
    pub(crate) fn stored(input: &'a Input, start: u64) -> Self {
        Self { bytes: Bytes::Stored { input, start }, len: input.len().saturating_sub(start), done: 0 }
    }

    /// Whether a zstd frame begins at `start`.
    pub(crate) fn is_zstd(input: &Input, start: u64) -> Result<bool> {
        Ok(input.piece(start..start + 4, &mut Vec::new())? == zstd::zstd_safe::MAGICNUMBER.to_le_bytes())
    }

    pub(crate) fn zstd(input: &'a Input, start: u64, limits: &Limits) -> Result<Self> {
        let damaged = |why: &str| Error::invalid(why.to_owned()).at(Place::Byte(start));
        let len = zstd::zstd_safe::get_frame_content_size(input.piece(start..start + 18, &mut Vec::new())?)
            .map_err(|_| damaged("the header says compressed, but no zstd frame follows"))?
            .ok_or_else(|| damaged("the zstd frame does not state its size"))?;
        limits.check_decompressed(len)?;
        if len / MOST_ZSTD_GROWTH > input.len() {
            return Err(damaged(&format!("the zstd frame claims {len} bytes, more than so short a frame can hold")));
        }
        let frame: Box<dyn BufRead + Send> = match input {
            Input::Memory(bytes) => Box::new(&bytes[start as usize..]),
            _ => Box::new(BufReader::with_capacity(1 << 17, input.reader(start))),
        };
        let decoder = Decoder::with_buffer(frame)?.single_frame();
        Ok(Self { bytes: Bytes::Zstd(decoder), len, done: 0 })
    }

    /// The bytes not yet read.
    pub(crate) fn left(&self) -> u64 {
        self.len - self.done
    }

    pub(crate) fn fill(&mut self, target: &mut [u8]) -> Result<()> {
        self.ensure(target.len() as u64)?;
        match &mut self.bytes {
            Bytes::Stored { input, start } => input.read_at(*start + self.done, target)?,
            Bytes::Zstd(decoder) => decoder.read_exact(target).map_err(damaged_frame)?,
        }
        self.done += target.len() as u64;
        Ok(())
    }

    /// The next `count` values.
    pub(crate) fn take<T: Pod>(&mut self, count: usize) -> Result<Vec<T>> {
        self.ensure(count as u64 * size_of::<T>() as u64)?;
        let mut values = memory::zeroed(count)?;
        self.fill(bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// Where in the input the bytes not yet read begin, unless they are compressed.
    pub(crate) fn as_stored(&self) -> Option<u64> {
        match self.bytes {
            Bytes::Stored { start, .. } => Some(start + self.done),
            Bytes::Zstd(_) => None,
        }
    }

    /// Hands each of `slots` to `store` with the next value. Threads take turns to read a block, so
    /// one decompresses while another stores.
    pub(crate) fn scatter<T: Pod, S: Send>(&mut self, slots: &mut [S], store: impl Fn(&mut S, T) + Sync) -> Result<()> {
        const BLOCK: usize = 1 << 15;
        let blocks = slots.chunks_mut(BLOCK);
        let turns = 0..blocks.len();
        let queue = Mutex::new(Some((self, blocks)));
        let work = |values: &mut Vec<T>, _| {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            // A failure leaves the queue empty, so no other thread reads past the damage.
            let Some((payload, mut blocks)) = queue.take() else { return Ok(()) };
            let slots = blocks.next().unwrap_or_default();
            memory::pad(values, slots.len(), T::zeroed())?;
            payload.fill(bytemuck::cast_slice_mut(&mut values[..slots.len()]))?;
            *queue = Some((payload, blocks));
            drop(queue);
            slots.iter_mut().zip(values).for_each(|(slot, &mut value)| store(slot, value));
            Ok(())
        };
        parallel::with_threads(parallel::threads().min(2), || parallel::for_each_with(turns, work))
    }

    fn ensure(&self, bytes: u64) -> Result<()> {
        if bytes > self.left() {
            return Err(Error::invalid(format!(
                "the file is cut short: {bytes} more bytes are needed, and {} are left",
                self.left()
            )));
        }
        Ok(())
    }

    /// Checks that the payload, and a frame with its checksum, end here.
    pub(crate) fn finish(mut self) -> Result<()> {
        let outgrows = match &mut self.bytes {
            Bytes::Zstd(decoder) => decoder.read(&mut [0]).map_err(damaged_frame)? > 0,
            Bytes::Stored { .. } => false,
        };
        if outgrows || self.left() > 0 {
            return Err(Error::invalid("the size does not match the header: there is data after the last array"));
        }
        Ok(())
    }
}

fn damaged_frame(error: io::Error) -> Error {
    error.downcast().unwrap_or_else(|error| match error.kind() {
        io::ErrorKind::OutOfMemory => Error::out_of_memory(),
        _ => Error::invalid(format!("the compressed data is damaged or cut short: {error}")),
    })
}

/// Writes the `len` bytes that `write` makes: stored, or at a level as one frame that states its size.
pub(crate) fn write(
    sink: &mut Sink,
    len: u64,
    level: Option<u8>,
    write: impl FnOnce(&mut Out) -> Result<()>,
) -> Result<()> {
    let Some(level) = level else {
        sink.expect(len);
        return write(sink);
    };
    let mut encoder = Encoder::new(sink, level.into())?;
    encoder.set_pledged_src_size(Some(len))?;
    encoder.include_checksum(true)?;
    // Any number of workers but zero gives the same bytes. Small frames are not worth one.
    if len > 1 << 20 {
        encoder.multithread(parallel::threads() as u32)?;
        if level == 1 {
            // A table that fits the first cache and fewer hand-overs: a tenth faster for 0.1% in size.
            encoder.set_parameter(CParameter::HashLog(13))?;
            encoder.set_parameter(CParameter::JobSize(4 << 20))?;
        }
    }
    // zstd's workers need the cores more than what feeds them does.
    parallel::with_threads(parallel::threads().div_ceil(2), || write(&mut encoder))?;
    encoder.finish()?;
    Ok(())
}
