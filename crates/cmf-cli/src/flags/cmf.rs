//! The command line of `cmf`.

use std::path::PathBuf;

use clap::{Args, Parser};

use super::{Clips, Geometry, Preview, Reading, Running, Writing};

const ABOUT: &str = "Converts 3D models for game engines

Examples:
  cmf ship.fbx ship.cmf --pack        the smallest file
  cmf ship.obj ship.cmf --layout v2   buffers that go straight to the GPU
  cmf level.glb level.cmf --scene     with its nodes, instances, skins and clips
  cmf ship.obj ship.cmf --layout v1   for Columbus Engine
  cmf ship.cmf ship.glb               to open it in any viewer
  cmf assets/ build/ --pack           every model under a folder
  cmf info ship.cmf                   what is in it
  cmf preview ship.cmf                what it looks like";

#[derive(Parser)]
#[command(name = "cmf", version, about = ABOUT, max_term_width = 120, disable_help_subcommand = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
#[command(
    args_override_self = true,
    after_help = "The exit status is 0 for success, 1 for a failure and 2 for wrong usage."
)]
pub struct Cmf {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    #[command(flatten)]
    pub convert: Convert,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Subcommand {
    /// Read and validate each file in full, and write nothing
    Check(Models),
    /// Say what is in each file, where its bytes go and what is wrong with it
    Info(Info),
    /// Draw a model to a PNG file or in the terminal
    Preview(Preview),
}

#[derive(Args)]
pub struct Convert {
    /// A model (OBJ, FBX, glTF, GLB, PLY, STL, CMF, BOB, IBO), a folder of them, or - for standard input
    #[arg(required = true)]
    pub input: Option<PathBuf>,
    /// A .cmf, .bob, .ibo, .h, .obj or .glb file, a folder, or - for standard output
    #[arg(required = true)]
    pub output: Option<PathBuf>,
    /// Further files, as from a shell's `*`, are an error
    #[arg(hide = true)]
    pub surplus: Vec<PathBuf>,
    #[command(flatten)]
    pub writing: Writing,
    /// Write a Make or Ninja dependency file that names every file read
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub depfile: Option<PathBuf>,
    #[command(flatten)]
    pub geometry: Geometry,
    #[command(flatten)]
    pub clips: Clips,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Models {
    /// The models, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Args)]
pub struct Info {
    /// Print a JSON array with an object for each file
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub models: Models,
}
