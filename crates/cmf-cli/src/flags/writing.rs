//! The flags that say what `cmf` writes.

use std::num::NonZero;

use clap::Args;
use cmf::{Attributes, BlockFormats, Format, Images, Layout, Quantization, SaveOptions};

use super::{formats, one_of};
use crate::failure::{Failure, Result, forbid};

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Writing {
    /// The output's format [default: by its extension; cmf for a folder or a pipe]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = formats(Format::is_writable))]
    pub to: Option<Format>,
    /// CMF's layout [default: classic, but a CMF input keeps its own]. Today's Columbus Engine loads
    /// only --layout v1 without -c
    #[arg(long, ignore_case = true)]
    #[arg(value_parser = one_of([("classic", Layout::Classic), ("v1", Layout::V1), ("v2", Layout::V2), ("v3", Layout::V3)]))]
    layout: Option<Layout>,
    /// Compress without loss: with zstd, or in v2 and v3 with the mesh codec
    #[arg(short, long)]
    compress: bool,
    /// How hard to compress, from 1 to 22 [default: 3]
    #[arg(long, value_name = "N")]
    level: Option<u8>,
    /// Where the materials' images go [default: copy, but embed in a .glb or if the source does]
    #[arg(long, value_name = "HOW", ignore_case = true, value_parser = one_of(IMAGES))]
    images: Option<Images>,
    /// Make the images KTX2 with mip levels, ready for a GPU: bc for desktops, astc for phones
    #[arg(long, value_name = "FORMATS", ignore_case = true)]
    #[arg(value_parser = one_of([("bc", BlockFormats::Bc), ("astc", BlockFormats::Astc)]))]
    gpu_images: Option<BlockFormats>,
    /// Scale images down until no side has more than N pixels
    #[arg(long, value_name = "N")]
    max_image_size: Option<u32>,
    /// The name of the array in a .h file [default: obj]
    #[arg(long)]
    name: Option<String>,
    /// Replace a file that CMF did not write or, in a folder job, a source with a file that holds less
    #[arg(long)]
    pub force: bool,

    /// Keep nodes, instances, properties, skins and clips: short for --layout v3. A .glb keeps them too
    #[arg(long, conflicts_with = "layout", help_heading = SCENES)]
    scene: bool,
    /// The most joints that move one vertex, from 1 to 8 [default: 8]
    #[arg(long, value_name = "N", help_heading = SCENES)]
    influences: Option<u8>,
    /// How far quantised clips may take a vertex from its place [default: 1/2000 of the model's longest side]
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true, help_heading = SCENES)]
    clip_error: Option<f64>,

    /// The smallest files: short for --quantize -c, in v2 unless it is a scene
    #[arg(long, help_heading = VERSION_2)]
    pack: bool,
    /// Store vertices in small GPU formats
    #[arg(long, help_heading = VERSION_2)]
    quantize: bool,
    /// Bits across the model's longest side, from 2 to 24 [default: 14, or more where small things need them]
    #[arg(long, value_name = "N", help_heading = VERSION_2)]
    position_bits: Option<NonZero<u8>>,
    /// Snap positions to a world grid instead, so that separate files meet
    #[arg(long, value_name = "STEP", conflicts_with = "position_bits", allow_negative_numbers = true)]
    #[arg(help_heading = VERSION_2)]
    grid: Option<f64>,
    /// Bits for each unit of UV, from 2 to 24 [default: 12]
    #[arg(long, value_name = "N", help_heading = VERSION_2)]
    uv_bits: Option<NonZero<u8>>,
    /// Bits for each half of a normal or tangent, from 2 to 16 [default: 8]
    #[arg(long, value_name = "N", help_heading = VERSION_2)]
    normal_bits: Option<NonZero<u8>>,
    /// Add N simplified levels of detail, at most 16
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true, help_heading = VERSION_2)]
    lods: u8,

    /// Write positions. With none of -v -t -n, all that the format holds is written
    #[arg(short, long, help_heading = ATTRIBUTES)]
    vertices: bool,
    /// Write positions and UVs
    #[arg(short, long, help_heading = ATTRIBUTES)]
    texcoords: bool,
    /// Write positions and normals
    #[arg(short, long, help_heading = ATTRIBUTES)]
    normals: bool,
    /// Write tangents too, made with MikkTSpace if the source has none
    #[arg(long, help_heading = ATTRIBUTES)]
    pub tangents: bool,
    /// Write vertex colours too
    #[arg(long, help_heading = ATTRIBUTES)]
    colors: bool,
}

const IMAGES: [(&str, Images); 4] =
    [("embed", Images::Embed), ("copy", Images::Copy), ("link", Images::Link), ("none", Images::None)];
const VERSION_2: &str = "CMF versions 2 and 3";
const SCENES: &str = "Scenes";
const ATTRIBUTES: &str = "Attributes";

impl Writing {
    /// The options for an output in `format`. `usual` is the input's layout, or classic if it has none, once that is known.
    pub fn options(&self, format: Format, usual: Option<Layout>) -> Result<SaveOptions> {
        let is_old = matches!(self.layout, Some(Layout::Classic | Layout::V1));
        forbid([
            (self.pack && is_old, "--pack writes v2 or v3; leave out --layout"),
            (self.pack && format != Format::Cmf, "--layout and --pack need a .cmf output"),
        ])?;
        let options = SaveOptions {
            format: Some(format),
            layout: self.layout.or(self.scene.then_some(Layout::V3)),
            compress: self.pack || self.compress,
            level: self.level,
            quantize: (self.pack || self.quantize).then(|| self.quantization()),
            lods: self.lods,
            influences: self.influences,
            clip_error: self.clip_error,
            attributes: self.attributes(),
            images: self.images,
            gpu_images: self.gpu_images,
            max_image_size: self.max_image_size,
            name: self.name.clone(),
            force: self.force,
            ..SaveOptions::default()
        };
        let layout =
            (format == Format::Cmf).then(|| options.layout_for(usual)).filter(|_| usual.is_some()).or(options.layout);
        SaveOptions { layout, ..options.clone() }.validate(format).map_err(Failure::usage)?;

        let sets_bits = self.position_bits.or(self.uv_bits).or(self.normal_bits).is_some() || self.grid.is_some();
        let holds_tangents = format == Format::Glb || (format == Format::Cmf && layout != Some(Layout::Classic));
        forbid([
            (
                sets_bits && options.quantize.is_none(),
                "--position-bits, --grid, --uv-bits and --normal-bits need --quantize or --pack",
            ),
            (self.tangents && !holds_tangents, "--tangents needs --layout v1, --layout v2 or a .glb output"),
            (
                self.colors && !holds_tangents && format != Format::Obj,
                "--colors needs --layout v1, --layout v2, or a .glb or .obj output",
            ),
        ])?;
        Ok(options)
    }

    fn quantization(&self) -> Quantization {
        Quantization {
            position_bits: self.position_bits.map_or(0, NonZero::get),
            grid: self.grid,
            uv_bits: self.uv_bits.map_or(0, NonZero::get),
            normal_bits: self.normal_bits.map_or(0, NonZero::get),
        }
    }

    pub fn attributes(&self) -> Attributes {
        if !(self.vertices || self.texcoords || self.normals) {
            return Attributes::ALL;
        }
        Attributes { normals: self.normals, uvs: self.texcoords, tangents: self.tangents, colors: self.colors }
    }
}
