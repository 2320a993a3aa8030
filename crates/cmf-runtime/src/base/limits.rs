//! How much an input may ask for.

use super::error::{Error, Result};
use super::message::Setting;

/// Bounds on what a file may make the library do. Input past one is refused before the work starts.
///
/// The defaults are far above real models. Lower them to load files from strangers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Triangles in a model, counted after instances are baked. Default 500 million.
    pub triangles: u64,
    /// Bytes that compressed data, or data that a glTF uses many times, may expand to. Default 64 GiB.
    pub decompressed_bytes: u64,
    /// Depth of a scene's tree of nodes. Default 1,000.
    pub nesting: u32,
    /// Placed copies of meshes in a scene. Default 10 million.
    pub instances: u64,
    /// Pixels in an image that has to be decoded. Default 16,384 by 16,384.
    pub pixels: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            triangles: 500_000_000,
            decompressed_bytes: 64 << 30,
            nesting: 1_000,
            instances: 10_000_000,
            pixels: 1 << 28,
        }
    }
}

/// Corners are numbered with 32 bits, whatever the limit says.
pub const MOST_TRIANGLES: u64 = u32::MAX as u64 / 3 - 1;

/// A zstd block of 4 bytes can stand for 128 KiB, and none for more.
pub const MOST_ZSTD_GROWTH: u64 = 1 << 15;

/// [`Limits::triangles`].
pub const MAX_TRIANGLES: Setting = Setting::new("max-triangles");
/// [`Limits::decompressed_bytes`].
pub const MAX_DECOMPRESSED: Setting = Setting::new("max-decompressed");
/// [`Limits::nesting`].
pub const MAX_NESTING: Setting = Setting::new("max-nesting");
/// [`Limits::instances`].
pub const MAX_INSTANCES: Setting = Setting::new("max-instances");
/// [`Limits::pixels`].
pub const MAX_PIXELS: Setting = Setting::new("max-pixels");

#[doc(hidden)]
impl Limits {
    #[inline]
    pub fn check_triangles(&self, count: u64) -> Result<()> {
        check(count, self.triangles.min(MOST_TRIANGLES), "triangles", MAX_TRIANGLES)
    }

    pub fn check_decompressed(&self, bytes: u64) -> Result<()> {
        check(bytes, self.decompressed_bytes.min(isize::MAX as u64), "decompressed bytes", MAX_DECOMPRESSED)
    }

    pub fn check_nesting(&self, depth: u64) -> Result<()> {
        check(depth, self.nesting.into(), "levels of nesting", MAX_NESTING)
    }

    pub fn check_pixels(&self, count: u64) -> Result<()> {
        check(count, self.pixels, "pixels", MAX_PIXELS)
    }

    pub fn check_instances(&self, count: u64) -> Result<()> {
        check(count, self.instances, "instances", MAX_INSTANCES)
    }
}

#[inline]
fn check(count: u64, limit: u64, what: &str, setting: Setting) -> Result<()> {
    if count > limit {
        return Err(Error::limit(format!("{count} {what} is past the limit of {limit}")).cured_by(setting));
    }
    Ok(())
}

/// For a bound that no option raises.
pub fn check_fixed(count: usize, most: usize, what: &str) -> Result<()> {
    if count > most {
        return Err(Error::limit(format!("{count} {what} are too many: there may be {most}")));
    }
    Ok(())
}

/// Many parts or materials may each get a copy of one name or path, so a long one would multiply.
pub fn check_name(name: impl AsRef<[u8]>) -> Result<()> {
    check_fixed(name.as_ref().len(), 4096, "bytes in a name")
}
