//! A material's use of an image, both ways.

#![allow(dead_code, reason = "only C names the enumerators")]

use std::ffi::c_char;
use std::ptr;

use bytemuck::Zeroable;
use cmf::{Channel, Filter, ImageSlot, ImageUse, Mipmaps, Wrap};

use crate::arguments::{choice, string};
use crate::call::{Failure, Result};
use crate::image::{CMF_Image, GivenImages};

/// What lies beyond an image's edge.
#[repr(C)]
pub enum CMF_Wrap {
    /// The image again.
    CMF_WRAP_REPEAT = 0,
    /// The pixel at the edge.
    CMF_WRAP_CLAMP = 1,
    /// The image again, mirrored each time.
    CMF_WRAP_MIRROR = 2,
}

/// How pixels are blended.
#[repr(C)]
pub enum CMF_Filter {
    /// With their neighbours.
    CMF_FILTER_LINEAR = 0,
    /// Not at all, as in pixel art.
    CMF_FILTER_NEAREST = 1,
}

/// How mip levels are used.
#[repr(C)]
pub enum CMF_Mipmaps {
    /// The two nearest are blended.
    CMF_MIPMAPS_LINEAR = 0,
    /// The nearest is taken.
    CMF_MIPMAPS_NEAREST = 1,
    /// The full image is always taken.
    CMF_MIPMAPS_NONE = 2,
}

/// A channel of an image. A grey image has the same red, green and blue.
#[repr(C)]
pub enum CMF_Channel {
    /// Only for writing: blue for metalness, green for roughness, red for occlusion, alpha for opacity.
    CMF_CHANNEL_USUAL = 0,
    /// The first.
    CMF_CHANNEL_RED = 1,
    /// The second.
    CMF_CHANNEL_GREEN = 2,
    /// The third.
    CMF_CHANNEL_BLUE = 3,
    /// The fourth, which is 1 in an image that has none.
    CMF_CHANNEL_ALPHA = 4,
}

/// An image of a material, and how it is sampled. It has either a #Path or an #Image.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Texture {
    /// `sizeof(CMF_Texture)`.
    pub StructSize: u32,
    /// 0 for the first UV set, and 1 for the second.
    pub UVSet: u32,
    /// The image's file, from the model's folder and with `/` between folders, or NULL. For writing,
    /// see CMF_WriteOptions::ImageFolders.
    pub Path: *const c_char,
    /// The image, if it lies inside the model, or NULL. Textures that share one share the pointer.
    pub Image: *const CMF_Image,
    /// From the UV set to the image: `u' = t[0] u + t[2] v + t[4]` and `v' = t[1] u + t[3] v + t[5]`.
    /// Six zeros mean no change.
    pub Transform: [f32; 6],
    /// The #CMF_Wrap beyond the left and right edges.
    pub WrapU: u32,
    /// The #CMF_Wrap beyond the top and bottom.
    pub WrapV: u32,
    /// The #CMF_Filter from near by.
    pub Magnify: u32,
    /// The #CMF_Filter from far away, within a mip level.
    pub Minify: u32,
    /// A #CMF_Mipmaps.
    pub Mipmaps: u32,
    /// The #CMF_Channel that holds metalness, roughness, occlusion or opacity.
    pub Channel: u32,
}

impl CMF_Texture {
    /// `path` counts unless the image is one of `images`.
    pub(crate) fn new(path: *const c_char, usage: &ImageUse, images: &[CMF_Image]) -> Self {
        let image = usage.embedded.and_then(|number| images.get(number as usize));
        Self {
            StructSize: size_of::<Self>() as u32,
            UVSet: usage.uv_set,
            Path: if image.is_some() { ptr::null() } else { path },
            Image: image.map_or(ptr::null(), ptr::from_ref),
            Transform: usage.transform,
            WrapU: usage.wrap_u as u32,
            WrapV: usage.wrap_v as u32,
            Magnify: usage.magnify as u32,
            Minify: usage.minify as u32,
            Mipmaps: usage.mipmaps as u32,
            Channel: CMF_Channel::CMF_CHANNEL_RED as u32 + usage.channel as u32,
        }
    }

    /// Its path and the rest, under the contract of [`crate::arguments`].
    pub(crate) unsafe fn read(
        &self,
        slot: ImageSlot,
        exact_zeros: bool,
        images: &mut GivenImages,
    ) -> Result<(String, ImageUse)> {
        // SAFETY: the same contract.
        let (path, embedded) = unsafe {
            let embedded = (!self.Image.is_null()).then(|| images.number(self.Image)).transpose()?;
            (string(self.Path, "a texture's path")?, embedded)
        };
        if path.is_empty() == embedded.is_none() {
            return Err(Failure::argument("a texture needs either a Path or an Image"));
        }
        let usual = slot.usual_channel().unwrap_or_default();
        let channels = [usual, Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
        let usage = ImageUse {
            embedded,
            uv_set: choice(self.UVSet, &[0, 1], "UVSet")?,
            transform: if self.Transform == [0.0; 6] && !exact_zeros { ImageUse::IDENTITY } else { self.Transform },
            wrap_u: choice(self.WrapU, Wrap::ALL, "WrapU")?,
            wrap_v: choice(self.WrapV, Wrap::ALL, "WrapV")?,
            magnify: choice(self.Magnify, Filter::ALL, "Magnify")?,
            minify: choice(self.Minify, Filter::ALL, "Minify")?,
            mipmaps: choice(self.Mipmaps, Mipmaps::ALL, "Mipmaps")?,
            channel: choice(self.Channel, &channels, "Channel")?,
        };
        Ok((path, usage))
    }
}
