//! Embedded images, both ways. Their bytes are never copied.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};

use bytemuck::Zeroable;
use cmf::Image;
use cmf_runtime::base::memory::push;

use crate::arguments::{array, growable, text};
use crate::call::{Failure, Result};
use crate::lender::Lender;

/// An image file that lies inside a model. CMF_OpenGpuImageMemory() opens one of the type "image/ktx2".
#[repr(C)]
#[derive(Zeroable)]
pub struct CMF_Image {
    /// `sizeof(CMF_Image)`.
    pub StructSize: u32,
    /// Its number among the model's images, as for CMF_GetImage(). Not read when writing.
    pub Number: u32,
    /// The file's bytes. In an open version 2 model they point into the model's own.
    pub Bytes: *const c_void,
    /// The number of bytes.
    pub Size: usize,
    /// Its type, such as "image/png". When writing, NULL lets the bytes tell.
    pub MediaType: *const c_char,
    /// Its name, which may be empty. When writing, NULL stands for "".
    pub Name: *const c_char,
}

/// A model's images as C sees them. They point to the bytes that `images` borrow.
pub(crate) fn lend_images<'a>(images: impl Iterator<Item = Image<'a>>, lender: &mut Lender) -> Result<Vec<CMF_Image>> {
    let mut lent = Vec::new();
    for (image, Number) in images.zip(0..) {
        let (MediaType, Name) = (lender.text(&image.media_type)?, lender.text(&image.name)?);
        let (StructSize, Bytes, Size) = (size_of::<CMF_Image>() as u32, image.bytes.as_ptr().cast(), image.bytes.len());
        push(&mut lent, CMF_Image { StructSize, Number, Bytes, Size, MediaType, Name })?;
    }
    Ok(lent)
}

/// The images that a caller's materials point to, each once.
#[derive(Default)]
pub(crate) struct GivenImages {
    /// They borrow the caller's memory, so they must be dropped before the C call returns.
    pub(crate) all: Vec<Image<'static>>,
    numbers: HashMap<*const CMF_Image, u32>,
}

impl GivenImages {
    /// An image's number among them, under the contract of [`crate::arguments`].
    pub(crate) unsafe fn number(&mut self, given: *const CMF_Image) -> Result<u32> {
        if let Some(&number) = self.numbers.get(&given) {
            return Ok(number);
        }
        // SAFETY: the same contract.
        let (bytes, media_type, name) = unsafe {
            let image = growable(given, "Image")?;
            let bytes = array(image.Bytes.cast::<u8>(), image.Size, "Image->Bytes")?;
            (bytes, text(image.MediaType, "an image's type")?, text(image.Name, "an image's name")?)
        };
        if bytes.is_empty() {
            return Err(Failure::argument("Image->Size is 0"));
        }
        let media_type = match media_type {
            "" => cmf::media_type(bytes).unwrap_or("application/octet-stream"),
            said => said,
        };
        let number = self.all.len() as u32;
        push(&mut self.all, Image::new(name, media_type, bytes))?;
        self.numbers.try_reserve(1).map_err(cmf::Error::from)?;
        self.numbers.insert(given, number);
        Ok(number)
    }
}
