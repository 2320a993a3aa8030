//! The flags that say how to read a model, which both commands share.

use std::num::NonZero;
use std::path::PathBuf;

use clap::Args;
use clap::builder::TypedValueParser;
use cmf::{Axis, Edits, Format, Limits, LoadOptions, Normals};

use super::{formats, one_of};
use crate::failure::{Failure, Result};
use crate::messages::Messages;

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The format of an input with no magic [default: by its extension]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats(Format::is_readable))]
    pub from: Option<Format>,
    /// A folder in which side files and images may lie, besides the model's own
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    asset_root: Option<PathBuf>,
    /// Refuse a model with more triangles
    #[arg(long, value_name = "N", default_value_t = Limits::default().triangles)]
    max_triangles: u64,
    /// Refuse compressed data that expands to more bytes
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().decompressed_bytes)]
    max_decompressed: u64,
    /// Refuse a scene whose nodes nest deeper
    #[arg(long, value_name = "N", default_value_t = Limits::default().nesting)]
    max_nesting: u32,
    /// Refuse a scene with more placed copies of meshes
    #[arg(long, value_name = "N", default_value_t = Limits::default().instances)]
    max_instances: u64,
    /// Refuse to decode an image with more pixels
    #[arg(long, value_name = "N", default_value_t = Limits::default().pixels)]
    max_pixels: u64,
}

impl Reading {
    pub fn options(&self, edits: Edits, running: &Running) -> LoadOptions {
        LoadOptions {
            format: self.from,
            asset_root: self.asset_root.clone(),
            resolver: None,
            edits,
            limits: Limits {
                triangles: self.max_triangles,
                decompressed_bytes: self.max_decompressed,
                nesting: self.max_nesting,
                instances: self.max_instances,
                pixels: self.max_pixels,
            },
            threads: running.threads.map_or(0, NonZero::get),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Geometry")]
pub struct Geometry {
    /// Multiply every position
    #[arg(long, value_name = "F", default_value_t = 1.0, hide_default_value = true, allow_negative_numbers = true)]
    scale: f64,
    /// Which way is up in a format that declares no axes [default: y]
    #[arg(long, value_name = "AXIS", ignore_case = true, value_parser = axes())]
    pub source_up: Option<Axis>,
    /// Which way is up in the output
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true, value_parser = axes())]
    up: Axis,
    /// Mirror the depth axis and reverse the winding
    #[arg(long)]
    left_handed: bool,
    /// Put V = 0 at the top of the image
    #[arg(long)]
    flip_v: bool,
    /// Move the model's middle to the origin, and print the offset that puts it back
    #[arg(long)]
    center: bool,
    /// Keep only the objects that match, hidden ones too, with * and ? wild; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Leave out the objects that match, such as 'UCX_*'; may be repeated
    #[arg(long, value_name = "NAME")]
    exclude: Vec<String>,
    /// Make new normals in place of the file's
    #[arg(long)]
    recompute_normals: bool,
    /// When making normals, keep sharper edges hard [default: by smoothing groups, else 60]
    #[arg(long, value_name = "DEG", allow_negative_numbers = true)]
    crease_angle: Option<f32>,
}

impl Geometry {
    pub fn edits(&self) -> Result<Edits> {
        let edits = Edits {
            only: self.only.clone(),
            exclude: self.exclude.clone(),
            normals: if self.recompute_normals { Normals::Recompute } else { Normals::Complete },
            crease_angle: self.crease_angle,
            tangents: false,
            center: self.center,
            scale: self.scale,
            source_up: self.source_up.unwrap_or_default(),
            up: self.up,
            left_handed: self.left_handed,
            flip_v: self.flip_v,
            ..Edits::default()
        };
        edits.validate().map(|()| edits).map_err(Failure::usage)
    }

    /// Fails if `--source-up` can apply to none of the inputs.
    pub fn check_axes(&self, mut inputs: impl Iterator<Item = Option<Format>>) -> Result {
        let is_idle = self.source_up.is_some() && inputs.all(|format| format.is_some_and(Format::declares_axes));
        crate::failure::forbid([(is_idle, "FBX and glTF declare their own axes; leave out --source-up")])
    }
}

#[derive(Args)]
#[command(next_help_heading = "Clips")]
pub struct Clips {
    /// Add the clips of these files, whose nodes are matched by name
    #[arg(long, value_name = "FILE", num_args = 1..)]
    add_clips: Vec<PathBuf>,
    /// Take the pose of this clip; numbers count from 0
    #[arg(long, value_name = "NAME_OR_NUMBER")]
    pub clip: Option<String>,
    /// The seconds into that clip [default: 0, but a preview in a .png file plays it all]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, requires = "clip")]
    pub time: Option<f64>,
}

impl Clips {
    /// The same edits with these flags.
    pub fn added_to(&self, edits: Edits) -> Result<Edits> {
        let edits = Edits {
            add_clips: self.add_clips.clone(),
            clip: self.clip.clone(),
            time: self.time.unwrap_or(0.0),
            ..edits
        };
        edits.validate().map(|()| edits).map_err(Failure::usage)
    }
}

pub(super) fn axes() -> impl TypedValueParser<Value = Axis> {
    one_of([("y", Axis::Y), ("z", Axis::Z)])
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct Running {
    /// The most threads to use; it never changes the output [default: one a core]
    #[arg(short = 'j', long, value_name = "N")]
    pub threads: Option<NonZero<usize>>,
    /// Print no message but errors
    #[arg(short, long)]
    quiet: bool,
}

impl Running {
    pub fn messages(&self) -> Messages {
        Messages { quiet: self.quiet }
    }
}
