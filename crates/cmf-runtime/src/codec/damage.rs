//! How every stage refuses a stream that breaks its rules.

use crate::base::error::{Error, Result};

#[cold]
pub(super) fn damaged() -> Error {
    Error::invalid("the packed model is damaged or cut short")
}

#[inline(always)]
pub(super) fn ensure(holds: bool) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged()) }
}
