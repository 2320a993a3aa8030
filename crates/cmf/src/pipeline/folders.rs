//! Many conversions from one folder to another.

use std::path::{Path, PathBuf};

use super::convert::{Converted, convert_in};
use super::job::Job;
use crate::base::error::Result;
use crate::options::{LoadOptions, SaveOptions};

/// What the conversions of a folder share. Many threads may use it at once.
///
/// The input folder is an asset root, an image that many models use is copied once, and copies may go
/// anywhere under the output folder. Nobody names each output, so one that would replace its own source
/// and hold less needs [`SaveOptions::force`].
pub struct FolderJob(Job);

impl FolderJob {
    /// A job from the models under `from` to outputs under `to`.
    pub fn new(from: impl Into<PathBuf>, to: impl Into<PathBuf>) -> Self {
        Self(Job { from: from.into(), to: to.into(), ..Job::default() })
    }

    /// As [`convert`](crate::convert). The path of `output` starts with the job's output folder.
    pub fn convert(&self, input: &Path, output: &Path, load: &LoadOptions, save: &SaveOptions) -> Result<Converted> {
        convert_in(Some(&self.0), input.into(), output.into(), load, save)
    }
}
