//! The flags of `cmf preview`.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use cmf::{Axis, PreviewMode};

use super::reading::axes;
use super::{Clips, Reading, Running, one_of};

#[derive(Args)]
#[command(after_help = "Base colour, cut-out, blending and emission come from the images.\n\
                        Back faces are bright pink, unless their material is double-sided.")]
pub struct Preview {
    /// The model, or - for standard input
    pub model: PathBuf,
    /// A .png file, or - for standard output [default: draw in the terminal]
    pub output: Option<PathBuf>,
    /// What the colours show
    #[arg(long, default_value = "shaded", ignore_case = true, value_parser = one_of(MODES))]
    pub mode: PreviewMode,
    /// Pixels, as 1280x720, or 512 for a square [default: 800x600, or to fit the terminal]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// front, back, left, right, top, bottom, or degrees round and up [default: 30,20]
    #[arg(long, value_parser = view, allow_hyphen_values = true)]
    pub view: Option<[f32; 2]>,
    /// Which of the model's axes points up, if its file does not say
    #[arg(long, value_name = "AXIS", default_value = "y", ignore_case = true, value_parser = axes())]
    pub up: Axis,
    /// Draw only the parts that match, with * and ? wild; may be repeated
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// Leave out the parts that match; may be repeated
    #[arg(long, value_name = "NAME")]
    pub exclude: Vec<String>,
    /// Replace a .png file that is not an earlier preview
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    pub clips: Clips,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub running: Running,
}

const MODES: [(&str, PreviewMode); 5] = [
    ("shaded", PreviewMode::Shaded),
    ("normals", PreviewMode::Normals),
    ("uv", PreviewMode::Uv),
    ("parts", PreviewMode::Parts),
    ("wire", PreviewMode::Wire),
];

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let square = || text.parse().ok().map(|side| [side; 2]);
    pair(text, &['x', 'X']).or_else(square).ok_or("give a width and height, as 1280x720, or one number for a square")
}

fn view(text: &str) -> Result<[f32; 2], &'static str> {
    Ok(match &*text.to_ascii_lowercase() {
        "front" => [0.0, 0.0],
        "back" => [180.0, 0.0],
        "left" => [-90.0, 0.0],
        "right" => [90.0, 0.0],
        "top" => [0.0, 90.0],
        "bottom" => [0.0, -90.0],
        _ => {
            pair(text, &[',']).ok_or("give front, back, left, right, top, bottom, or degrees round and up, as 30,20")?
        }
    })
}

fn pair<T: FromStr>(text: &str, separators: &[char]) -> Option<[T; 2]> {
    let (first, second) = text.split_once(separators)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}
