//! What more than one format needs.

pub(super) mod blocks;
pub(super) mod context;
pub(super) mod corners;
pub(super) mod payload;
pub(super) mod signature;
