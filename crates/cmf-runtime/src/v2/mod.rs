//! CMF version 2, as `docs/cmf-v2.md` specifies it.

pub(crate) mod block;
pub(crate) mod buffers;
pub(crate) mod extras;
mod packed;
pub(crate) mod records;
mod stored;
mod view;

pub use block::Block;
#[cfg(feature = "encode")]
pub use packed::write as write_packed;
#[cfg(feature = "encode")]
pub use stored::write as write_stored;
pub use view::View;
