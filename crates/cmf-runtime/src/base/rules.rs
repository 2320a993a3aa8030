//! Checking a list of rules, each with the fault that breaking it is.

use std::fmt::Display;

use super::error::{Error, Result};

pub(crate) const NOT_FINITE: &str = "it has a value that is not a finite number";

/// Fails with the first fault whose rule does not hold.
#[inline]
pub(crate) fn keep<const N: usize, D: Display>(rules: [(bool, &str); N], what: impl FnOnce() -> D) -> Result<()> {
    match rules.iter().find(|(holds, _)| !holds) {
        Some((_, fault)) => Err(broken(&what(), fault)),
        None => Ok(()),
    }
}

#[cold]
#[inline(never)]
fn broken(what: &dyn Display, fault: &str) -> Error {
    Error::invalid(format!("{what}: {fault}"))
}

#[inline]
pub(crate) fn are_finite(floats: &[f32]) -> bool {
    floats.iter().fold(true, |all, x| all & x.is_finite())
}
