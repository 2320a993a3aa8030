//! The bytes behind buffer views: in the GLB, in data URIs, in side files, or compressed.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use foldhash::HashMap;
use percent_encoding::percent_decode_str;

use super::json::{Index, Root};
use super::meshopt;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::{Limits, MAX_DECOMPRESSED};
use crate::base::memory;
use crate::formats::Context;

pub(super) struct Buffers<'a> {
    pub(super) root: &'a Root,
    pub(super) limits: Limits,
    /// A failure counts only if the bytes are needed.
    contents: Vec<Result<Cow<'a, [u8]>>>,
    /// Each buffer's place in `contents`, which buffers with one URI share.
    places: Vec<usize>,
    /// Each compressed view, once it has been needed.
    decoded: Vec<OnceLock<Result<Vec<u8>>>>,
    /// How many more bytes accessors and images may read. Any number of them can share the same ones.
    allowance: AtomicU64,
}

impl<'a> Buffers<'a> {
    pub(super) fn open(root: &'a Root, mut binary: Option<&'a [u8]>, context: &mut Context) -> Result<Self> {
        let compressed = root.buffer_views.iter().filter_map(|view| view.extensions.get());
        let sizes = compressed.map(|view| (view.count.0 as u64).saturating_mul(view.byte_stride.0 as u64));
        context.limits.check_decompressed(sizes.fold(0, u64::saturating_add))?;

        let (mut contents, mut places, mut known) = (Vec::new(), Vec::new(), HashMap::default());
        for buffer in &root.buffers {
            let is_fallback = buffer.extensions.get().is_some_and(|meshopt| meshopt.fallback);
            let content = match buffer.uri.as_deref() {
                _ if is_fallback => Err(Error::invalid("it only stands in for compressed data")),
                None => binary.take().map(Cow::from).ok_or_else(|| Error::invalid("it has no data and no URI")),
                Some(uri) => match known.entry(uri) {
                    Entry::Occupied(place) => {
                        memory::push(&mut places, *place.get())?;
                        continue;
                    }
                    Entry::Vacant(place) => {
                        place.insert(contents.len());
                        fetch(uri, context).map(Cow::from)
                    }
                },
            };
            memory::push(&mut places, contents.len())?;
            memory::push(&mut contents, content)?;
        }
        let decoded = memory::collect(root.buffer_views.iter().map(|_| OnceLock::new()))?;
        let stored: u64 = contents.iter().flatten().map(|bytes| bytes.len() as u64).sum();
        let allowance = stored.saturating_add(context.limits.decompressed_bytes).into();
        Ok(Self { root, limits: context.limits, contents, places, decoded, allowance })
    }

    /// Counts bytes that are about to be read.
    pub(super) fn spend(&self, bytes: usize) -> Result<()> {
        let left = self.allowance.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes as u64));
        left.map(drop).map_err(|_| self.overspent())
    }

    /// Fails at once if so many bytes could not be spent.
    pub(super) fn foresee(&self, bytes: usize) -> Result<()> {
        if bytes as u64 <= self.allowance.load(Relaxed) { Ok(()) } else { Err(self.overspent()) }
    }

    fn overspent(&self) -> Error {
        let limit = self.limits.decompressed_bytes;
        Error::limit(format!("shared data expands past the limit of {limit} bytes")).cured_by(MAX_DECOMPRESSED)
    }

    /// A view's bytes and its stride, which is 0 if its items are packed.
    pub(super) fn view(&self, index: Index) -> Result<(&[u8], usize)> {
        let view = index.of(&self.root.buffer_views, "buffer view")?;
        let within = |error: &Error| error.within(format_args!("buffer view {}", index.0));
        let bytes = match view.extensions.get() {
            Some(how) => {
                let decode = || meshopt::decode(self.slice(how.buffer, how.byte_offset, how.byte_length)?, how);
                self.decoded[index.0].get_or_init(decode).as_deref().map_err(within)?
            }
            None => self.slice(view.buffer, view.byte_offset, view.byte_length).map_err(|error| within(&error))?,
        };
        Ok((bytes, view.byte_stride.0))
    }

    fn slice(&self, buffer: Index, Index(offset): Index, Index(len): Index) -> Result<&[u8]> {
        let content = self.contents[*buffer.of(&self.places, "buffer")?].as_ref();
        let bytes = content.map_err(|error| error.within(format_args!("buffer {}", buffer.0)))?;
        bytes.get(offset..).and_then(|rest| rest.get(..len)).ok_or_else(|| {
            let (buffer, has) = (buffer.0, bytes.len());
            Error::invalid(format!("buffer {buffer} is cut short: it has {has} bytes, not {len} from {offset} on"))
        })
    }
}

pub(super) fn is_embedded(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The bytes in a data URI.
pub(super) fn embedded(uri: &str) -> Result<Vec<u8>> {
    let (_, text) = uri.split_once(";base64,").ok_or_else(|| Error::invalid("its data URI is not base64"))?;
    memory::ensure_room(text.len())?;
    let damaged = |error| Error::invalid(format!("its data URI is damaged: {error}"));
    STANDARD_PAD_INDIFFERENT.decode(text).map_err(damaged)
}

fn fetch(uri: &str, context: &mut Context) -> Result<Vec<u8>> {
    if is_embedded(uri) {
        return embedded(uri);
    }
    let name = Cow::from(percent_decode_str(uri));
    let input = context.side_files.open(&name).or_else(|error| match error.kind() {
        // Some writers do not escape a percent sign that is in the name.
        ErrorKind::Io(std::io::ErrorKind::NotFound) if *name != *uri.as_bytes() => {
            context.side_files.open(uri.as_bytes()).map_err(|_| error)
        }
        _ => Err(error),
    })?;
    input.into_bytes()
}
