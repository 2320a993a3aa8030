//! Images for the GPU: making them, how good they are, and loading them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cmf::GpuImage;
use image::RgbaImage;

use crate::measure::{self, Cost, Job};
use crate::table::{Table, megabytes, time};
use crate::{inputs, places};

const FLAGS: &str = "--layout v2 --gpu-images bc";

/// An image, and a model that has only that one.
struct Sample {
    image: PathBuf,
    model: PathBuf,
    is_normal: bool,
}

pub fn run() -> Result<Vec<Table>> {
    let Some(corpus) = places::corpus() else { return Ok(Vec::new()) };
    let folder = corpus.with_file_name("models").join("textured");
    let mut samples = Vec::new();
    for images in ["", "ship/textures", "tree/textures"] {
        for entry in folder.join(images).read_dir()? {
            let path = entry?.path();
            samples.extend(image::ImageFormat::from_path(&path).is_ok().then(|| Sample::of(&path)).transpose()?);
        }
    }
    samples.sort_by(|a, b| a.image.cmp(&b.image));
    Ok(vec![making(&samples)?, quality(&samples)?, loading(&samples)?, memory(&folder.join("color_helmet.png"))?])
}

/// A triangle with a material for each of these lines of MTL.
fn write_model(folder: &Path, maps: &[String]) -> Result<()> {
    let (mut model, mut library) = ("mtllib model.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n".to_owned(), String::new());
    for (number, map) in maps.iter().enumerate() {
        model += &format!("usemtl {number}\nf 1/1 2/1 3/1\n");
        library += &format!("newmtl {number}\n{map}\n");
    }
    fs::write(folder.join("model.mtl"), library)?;
    Ok(fs::write(folder.join("model.obj"), model)?)
}

impl Sample {
    /// Its name tells its use. One with alpha is a cut-out.
    fn of(source: &Path) -> Result<Self> {
        let name = source.file_name().and_then(|name| name.to_str()).context("a name")?;
        let is_normal = name.contains("nor");
        let folder = inputs::cached(&format!("image-{name}"), |folder| {
            fs::create_dir(folder)?;
            fs::copy(source, folder.join(name))?;
            let map = match name {
                _ if is_normal => format!("norm {name}"),
                _ if name.contains("_arm_") => format!("map_Pr -imfchan g {name}\nmap_Pm -imfchan b {name}"),
                _ if image::open(source)?.has_alpha() => format!("map_Kd {name}\nmap_d -imfchan m {name}"),
                _ => format!("map_Kd {name}"),
            };
            write_model(folder, &[map])?;
            // From here on the material is explicit, so that no pixels are read to settle it.
            let options = cmf::SaveOptions { layout: Some(cmf::Layout::V2), ..Default::default() };
            let mesh = cmf::load(folder.join("model.obj"), &Default::default())?.mesh;
            let mut materials = mesh.materials().to_vec();
            if materials[0].alpha_mode == cmf::AlphaMode::Blend {
                materials[0].alpha_mode = cmf::AlphaMode::Mask;
            }
            let parts = mesh.parts().to_vec();
            Ok(cmf::save(&mesh.with_parts(parts, materials)?, folder.join("model.cmf"), &options).map(drop)?)
        })?;
        Ok(Self { image: folder.join(name), model: folder.join("model.cmf"), is_normal })
    }

    /// Where our job puts its KTX2.
    fn result(&self) -> Result<PathBuf> {
        Ok(places::scratch("image.cmf")?
            .with_file_name(self.image.file_name().context("a name")?)
            .with_extension("ktx2"))
    }

    fn ours(&self, flags: &str) -> Result<Job> {
        Ok(Job::cmf(&self.model, "image.cmf", FLAGS)?.flags(flags).writes(self.result()?))
    }

    fn theirs(&self) -> Result<Job> {
        Job::new("nvcompress")
            .flags(if self.is_normal { "-normal -bc5" } else { "-bc1" })
            .arg(&self.image)
            .output("image.dds")
    }

    /// The bytes of our KTX2.
    fn made(&self, flags: &str) -> Result<Vec<u8>> {
        self.ours(flags)?.rough_cost()?;
        Ok(fs::read(self.result()?)?)
    }
}

/// A command for each sample, one after another.
fn total(samples: &[&Sample], cost: impl Fn(&Sample) -> Result<Cost>) -> Result<Cost> {
    samples.iter().try_fold(Cost { seconds: 0.0, bytes: None }, |sum, sample| {
        cost(sample).map(|cost| Cost { seconds: sum.seconds + cost.seconds, bytes: sum.bytes.max(cost.bytes) })
    })
}

fn describe(samples: &[&Sample], what: &str) -> Result<String> {
    let sizes = samples.iter().map(|sample| image::image_dimensions(&sample.image)).collect::<Result<Vec<_>, _>>()?;
    let pixels: u32 = sizes.iter().map(|(width, height)| width * height).sum();
    Ok(format!("{} {what}, {:.1} megapixels", samples.len(), f64::from(pixels) / 1e6))
}

fn making(samples: &[Sample]) -> Result<Table> {
    let mut table = Table::comparison();
    let (normals, others): (Vec<_>, Vec<_>) = samples.iter().partition(|sample| sample.is_normal);
    let kinds =
        [(others, "images", "BC7", "`nvcompress -bc1`"), (normals, "normal maps", "BC5", "`nvcompress -normal -bc5`")];
    for (samples, what, format, peer) in kinds {
        let (input, theirs) = (describe(&samples, what)?, total(&samples, |sample| sample.theirs()?.cost())?);
        for (flags, job) in
            [("", format.to_owned()), ("-c", format!("{format}, `-c`")), ("-j1", format!("{format}, one core"))]
        {
            table.compare(&job, &input, total(&samples, |sample| sample.ours(flags)?.cost())?, peer, theirs);
        }
    }
    Ok(table)
}

/// Of the first `channels` of the full image.
fn psnr(mut blocks: &[u8], format: dds::Format, original: &RgbaImage, channels: usize) -> Result<f64> {
    let (mut decoded, size) = (original.clone(), dds::Size::new(original.width(), original.height()));
    let view = dds::ImageViewMut::new(&mut decoded, size, dds::ColorFormat::RGBA_U8).context("a view")?;
    dds::decode(&mut blocks, view, format, &Default::default())?;
    let pairs = decoded.pixels().zip(original.pixels()).flat_map(|(a, b)| a.0.into_iter().zip(b.0).take(channels));
    let error: u64 = pairs.map(|(a, b)| u64::from(a.abs_diff(b)).pow(2)).sum();
    Ok(10.0 * (255.0 * 255.0 * (size.pixels() * channels as u64) as f64 / error as f64).log10())
}

fn bc7f(pixels: &RgbaImage) -> Vec<u8> {
    let corners = (0..pixels.height()).step_by(4).flat_map(|y| (0..pixels.width()).step_by(4).map(move |x| (x, y)));
    let tiles = corners.flat_map(|(x, y)| (0..16).flat_map(move |at| pixels[(x + at % 4, y + at / 4)].0));
    ctt_bc7f::compress_blocks(&Vec::from_iter(tiles), ctt_bc7f::bindings::cPackBC7FlagDefault)
}

fn quality(samples: &[Sample]) -> Result<Table> {
    const DDS_HEADER: usize = 128;
    let mut table = Table::new(&["Mean PSNR", "Ours", "Beside", "Its"]);
    let rows = [
        ("BC7, all four channels", 4, "bc7f's default"),
        ("BC7, colour alone", 3, "bc7f's default"),
        ("BC5", 2, "`nvcompress -bc5`"),
    ];
    for (name, channels, peer) in rows {
        let samples = Vec::from_iter(samples.iter().filter(|sample| sample.is_normal == (channels == 2)));
        let mut means = [0.0; 2];
        for sample in &samples {
            let (original, file) = (image::open(&sample.image)?.into_rgba8(), sample.made("")?);
            let ours = GpuImage::open(&file, &Default::default())?.levels()[0].bytes().context("stored levels")?;
            let (format, theirs) = if sample.is_normal {
                // With `-normal` it would change the picture first.
                Job::new("nvcompress").flags("-bc5 -nomips").arg(&sample.image).output("image.dds")?.rough_cost()?;
                (dds::Format::BC5_UNORM, fs::read(places::scratch("image.dds")?)?.split_off(DDS_HEADER))
            } else {
                (dds::Format::BC7_UNORM, bc7f(&original))
            };
            for (mean, blocks) in means.iter_mut().zip([ours, &theirs]) {
                *mean += psnr(blocks, format, &original, channels)? / samples.len() as f64;
            }
        }
        let [ours, theirs] = means.map(|mean| format!("{mean:.2} dB"));
        table.row(vec![name.into(), format!("**{ours}**"), peer.into(), theirs]);
    }
    Ok(table)
}

/// The cheapest mip levels that a game could make: plain means of four bytes, with no regard for light or alpha.
fn with_mips(full: RgbaImage) -> Vec<Vec<u8>> {
    let (mut width, mut levels) = (full.width() as usize, vec![full.into_raw()]);
    while let Some(last) = levels.last().filter(|last| width > 1 && last.len() > 4 * width) {
        let mut half = Vec::with_capacity(last.len() / 4);
        for rows in last.chunks_exact(8 * width) {
            let [upper, lower] = [&rows[..4 * width], &rows[4 * width..]].map(|row| row.as_chunks::<8>().0);
            half.extend(upper.iter().zip(lower).flat_map(|(a, b)| {
                [0, 1, 2, 3]
                    .map(|at| (([a[at], a[at + 4], b[at], b[at + 4]].map(u16::from).iter().sum::<u16>() + 2) / 4) as u8)
            }));
        }
        levels.push(half);
        width /= 2;
    }
    levels
}

fn loading(samples: &[Sample]) -> Result<Table> {
    type Load = fn(&GpuImage) -> Result<usize>;
    let by_runtime: Load = |image| {
        let mut levels = Vec::from_iter(image.levels().iter().map(|level| vec![0; level.byte_count()]));
        image.levels().iter().zip(&mut levels).try_for_each(|(level, bytes)| level.decode(bytes))?;
        Ok(std::hint::black_box(levels).len())
    };
    let ways: [(&str, &str, Load); 4] = [
        ("Compressed, by `level_bytes` or C", "-c", |image| Ok(cmf::level_bytes(image, 0)?.len())),
        ("The same on one core", "-c", |image| Ok(cmf::level_bytes(image, 1)?.len())),
        ("Compressed, by the runtime alone", "-c", by_runtime),
        ("Stored", "", |image| Ok(cmf::level_bytes(image, 0)?.len())),
    ];
    let samples =
        Vec::from_iter(samples.iter().filter(|sample| sample.image.extension().is_some_and(|kind| kind == "png")));
    let theirs = total(&samples, |sample| measure::call(|| Ok(with_mips(image::open(&sample.image)?.into_rgba8()))))?;
    let mut table = Table::new(&["From the file to bytes to upload", "Input", "Time", "PNG and mips", "Times as fast"]);
    for (name, flags, load) in ways {
        let ours = total(&samples, |sample| {
            sample.made(flags)?;
            let path = sample.result()?;
            measure::call(|| load(&GpuImage::open(&fs::read(&path)?, &Default::default())?))
        })?;
        let ratio = format!("**{:.1}**", theirs.seconds / ours.seconds);
        table.row(vec![name.into(), describe(&samples, "PNGs")?, time(ours.seconds), time(theirs.seconds), ratio]);
    }
    Ok(table)
}

/// One model with ever more images, no two of them the same.
fn memory(source: &Path) -> Result<Table> {
    let mut table = Table::new(&["Images of 2048 by 2048 in one model", "Time", "Memory"]);
    for count in [1, 8, 32] {
        let folder = inputs::cached(&format!("images-{count}"), |folder| {
            fs::create_dir(folder)?;
            let png = fs::read(source)?;
            // What follows a PNG's end is ignored.
            (0..count).try_for_each(|number| {
                fs::write(folder.join(format!("{number}.png")), [&png[..], &[number]].concat())
            })?;
            write_model(folder, &Vec::from_iter((0..count).map(|number| format!("map_Kd {number}.png"))))
        })?;
        let cost = Job::cmf(&folder, "many-images", FLAGS)?.rough_cost()?;
        table.row(vec![count.to_string(), time(cost.seconds), megabytes(cost.bytes.unwrap_or(0))]);
    }
    Ok(table)
}
