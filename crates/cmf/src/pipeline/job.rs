//! What many conversions share.

use std::path::PathBuf;
use std::sync::Arc;

use crate::base::listings::Listings;
use crate::images::Copies;

#[derive(Default)]
pub(super) struct Job {
    pub(super) from: PathBuf,
    pub(super) to: PathBuf,
    pub(super) copies: Copies,
    pub(super) listings: Arc<Listings>,
}
