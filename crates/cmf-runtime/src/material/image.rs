//! An image inside a model.

use std::borrow::Cow;
use std::fmt;

use crate::base::error::Result;
use crate::base::memory;

/// The bytes of an image file that lies inside a model, as its author saved them or as a
/// [`GpuImage`](crate::GpuImage).
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Image<'a> {
    /// Its name, which may be empty.
    pub name: Cow<'a, str>,
    /// Its type, such as `image/png`.
    pub media_type: Cow<'a, str>,
    /// Its file.
    pub bytes: Cow<'a, [u8]>,
}

impl<'a> Image<'a> {
    /// An image from its fields.
    pub fn new(
        name: impl Into<Cow<'a, str>>,
        media_type: impl Into<Cow<'a, str>>,
        bytes: impl Into<Cow<'a, [u8]>>,
    ) -> Self {
        Self { name: name.into(), media_type: media_type.into(), bytes: bytes.into() }
    }

    /// The same image with no copy of its own.
    pub fn borrowed(&self) -> Image<'_> {
        Image::new(&*self.name, &*self.media_type, &*self.bytes)
    }

    /// A copy in memory of its own.
    pub fn copied(&self) -> Result<Image<'static>> {
        Ok(Image::new(memory::string(&self.name)?, memory::string(&self.media_type)?, memory::copied(&self.bytes)?))
    }
}

impl fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({:?}, {}, {} bytes)", self.name, self.media_type, self.bytes.len())
    }
}
