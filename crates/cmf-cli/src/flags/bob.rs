//! The command line of `bob`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Parser};
use cmf::Format;

use super::{Geometry, Reading, Running};

const ABOUT: &str = "Converts 3D models to BOB's formats, each beside its input

Examples:
  bob ship.obj crate.fbx   write ship.bob and crate.bob
  bob -ibo ship.obj        write ship.ibo
  bob -c ship.obj          write ship.h
  bob -obj ship.bob        write ship.obj
  bob -i *.bob             print the counts";

#[derive(Parser)]
#[command(name = "bob", version, about = ABOUT, max_term_width = 120, args_override_self = true)]
#[command(group(ArgGroup::new("job").args(["ibo", "header", "obj", "info"])))]
pub struct Bob {
    /// The models: OBJ, FBX, glTF, GLB, PLY, STL, CMF, BOB or IBO
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write .ibo, the corners interleaved; also spelled -ibo
    #[arg(long)]
    ibo: bool,
    /// Write .h, the same floats as C source
    #[arg(short = 'c', long)]
    header: bool,
    /// Write .obj; also spelled -obj
    #[arg(long)]
    obj: bool,
    /// Print the counts in each file and their sums, and write nothing
    #[arg(short, long, conflicts_with_all = ["Geometry", "name", "force"])]
    pub info: bool,
    /// The name of the array in a .h file [default: obj]
    #[arg(long)]
    pub name: Option<String>,
    /// Replace an .obj, .mtl or .h file that CMF did not write
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub geometry: Geometry,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub running: Running,
}

impl Bob {
    /// The process's arguments, with BOB's single-dash words spelled as clap reads them.
    pub fn arguments() -> Vec<OsString> {
        let mut arguments = Vec::from_iter(wild::args_os());
        for argument in arguments.iter_mut().skip(1).take_while(|argument| *argument != "--") {
            match argument.to_str() {
                Some(word @ ("-ibo" | "-obj" | "-help")) => *argument = format!("-{word}").into(),
                Some("--h") => *argument = "--help".into(),
                _ => {}
            }
        }
        if arguments.len() == 1 {
            arguments.push("--help".into());
        }
        arguments
    }

    pub fn format(&self) -> Format {
        let choices = [(self.ibo, Format::Ibo), (self.header, Format::Header), (self.obj, Format::Obj)];
        choices.into_iter().find_map(|(chosen, format)| chosen.then_some(format)).unwrap_or(Format::Bob)
    }
}
