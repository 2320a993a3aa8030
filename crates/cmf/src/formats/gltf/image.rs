//! Images: in buffer views, in data URIs, or behind paths.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::buffers::{Buffers, embedded, is_embedded};
use super::json::{self, Index};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::memory;
use crate::formats::Context;
use crate::formats::text::image_path;

pub(super) enum Source {
    Inside(u32),
    At(String),
    /// A note has said why.
    Nowhere,
}

/// Reads each image once, when it is first used.
pub(super) struct Images<'a> {
    pub(super) buffers: &'a Buffers<'a>,
    known: Vec<Option<Source>>,
}

impl<'a> Images<'a> {
    pub(super) fn new(buffers: &'a Buffers<'a>) -> Result<Self> {
        Ok(Self { buffers, known: memory::collect(buffers.root.images.iter().map(|_| None))? })
    }

    pub(super) fn source(&mut self, index: Index, context: &mut Context) -> Result<&Source> {
        let image = index.of(&self.buffers.root.images, "image")?;
        match &mut self.known[index.0] {
            Some(source) => Ok(source),
            unknown => {
                let source = read(self.buffers, image, index, context);
                Ok(unknown.insert(source.map_err(|error| error.within(format_args!("image {}", index.0)))?))
            }
        }
    }
}

fn read(buffers: &Buffers, image: &json::Image, index: Index, context: &mut Context) -> Result<Source> {
    let name = format!("{:.200}", image.name.as_deref().unwrap_or_default());
    let number = match (image.buffer_view, image.uri.as_deref()) {
        (Some(view), _) => {
            view.of(&buffers.root.buffer_views, "buffer view")?;
            context.embed(&name, || {
                let (bytes, _) = buffers.view(view)?;
                buffers.spend(bytes.len())?;
                memory::copied(bytes)
            })
        }
        (None, Some(uri)) if is_embedded(uri) => context.embed(&name, || embedded(uri)),
        (None, None | Some("")) => Err(Error::invalid("it has no data and no URI")),
        (None, Some(uri)) => return Ok(Source::At(image_path(&Cow::from(percent_decode_str(uri)), context))),
    };
    match number {
        Ok(number) => Ok(number.map_or(Source::Nowhere, Source::Inside)),
        Err(error) if matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::Limit) => Err(error),
        // Like a missing file, it does not spoil the geometry.
        Err(error) => {
            context.note(&format!("image {} is left out: {error}", index.0));
            Ok(Source::Nowhere)
        }
    }
}
