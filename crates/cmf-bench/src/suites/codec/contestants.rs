//! One mesh through each codec, with the same attributes at the same precision.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cmf::{Attributes, Description, Layout, Mesh, SaveOptions, Semantic, View};

use crate::{command, measure, places};

/// The codecs, in the order of [`Outcome::scores`]. The others are measured against the second.
pub const NAMES: [&str; 4] = ["CMF", "Draco 7", "meshoptimizer", "meshoptimizer, zstd 19"];

#[derive(Clone, Copy)]
pub struct Score {
    pub bytes: usize,
    /// To decode on one core.
    pub seconds: f64,
    /// Vertex shader runs for each triangle, with a cache of 16.
    pub acmr: f64,
}

pub struct Outcome {
    pub triangles: usize,
    pub scores: [Score; 4],
    /// The size of `--layout v2 -c` over that of zstd 19 on the same arrays.
    pub lossless: f64,
}

/// A version 2 file with its buffers.
struct Sample {
    file: Vec<u8>,
    model: Description,
    vertices: Vec<u8>,
    indices: Vec<u8>,
}

impl Sample {
    fn new(mesh: &Mesh, options: &SaveOptions) -> Result<Self> {
        let mut file = Vec::new();
        cmf::save_to(mesh, &mut file, options)?;
        let view = View::open(&file, &Default::default())?;
        let model = view.description().clone();
        let (mut vertices, mut indices) =
            (vec![0; model.vertex_bytes() as usize], vec![0; model.index_count() * model.index_size()]);
        view.decode(&mut vertices, &mut indices)?;
        Ok(Self { file, model, vertices, indices })
    }

    fn wide_indices(&self) -> Vec<u32> {
        let widened = |index: &[u8]| index.iter().rev().fold(0, |wide, &byte| wide << 8 | u32::from(byte));
        self.indices.chunks(self.model.index_size()).map(widened).collect()
    }

    /// Each attribute's array, then the indices.
    fn arrays(&self) -> Vec<u8> {
        let array = |attribute: &cmf::VertexAttribute| {
            let bytes = attribute.offset..attribute.offset + attribute.format.size();
            self.vertices.chunks(self.model.layout.stride).flat_map(move |vertex| &vertex[bytes.clone()])
        };
        self.model.layout.attributes.iter().flat_map(array).chain(&self.indices).copied().collect()
    }
}

fn acmr(indices: &[u32]) -> f64 {
    let vertices = indices.iter().max().map_or(0, |&most| most as usize + 1);
    meshopt::analyze_vertex_cache(indices, vertices, 16, 0, 0).acmr.into()
}

/// `draco` is the program made from `peers/draco.cpp`.
pub fn compete(mesh: &Mesh, attributes: Attributes, draco: &Path) -> Result<Outcome> {
    let (packed, stored) = (SaveOptions::packed(), SaveOptions { layout: Some(Layout::V2), ..Default::default() });
    let sample =
        |options: &SaveOptions, compress| Sample::new(mesh, &SaveOptions { attributes, compress, ..options.clone() });
    let floats = sample(&stored, false)?;
    let [plain, with_zstd] = meshoptimizer(&sample(&packed, false)?)?;
    // zstd gets the better of the two usual arrangements.
    let arrangements = [floats.arrays(), [&floats.vertices[..], &floats.indices].concat()];
    let [apart, interleaved] = arrangements.map(|bytes| zstd::bulk::compress(&bytes, 19).map(|frame| frame.len()));
    Ok(Outcome {
        triangles: mesh.triangle_count(),
        scores: [ours(sample(&packed, true)?)?, self::draco(&floats, draco)?, plain, with_zstd],
        lossless: sample(&stored, true)?.file.len() as f64 / apart?.min(interleaved?) as f64,
    })
}

/// The time includes the checksum and the description.
fn ours(mut sample: Sample) -> Result<Score> {
    let Sample { file, vertices, indices, .. } = &mut sample;
    let seconds =
        measure::brief(|| Ok(View::open_with_threads(file, &Default::default(), 1)?.decode(vertices, indices)?))?;
    Ok(Score { bytes: sample.file.len(), seconds, acmr: acmr(&sample.wide_indices()) })
}

fn draco(floats: &Sample, program: &Path) -> Result<Score> {
    let (vertices, indices) = (places::scratch("draco.vertices")?, places::scratch("draco.indices")?);
    std::fs::write(&vertices, &floats.vertices)?;
    std::fs::write(&indices, bytemuck::cast_slice(&floats.wide_indices()))?;
    let has =
        [Semantic::Normal, Semantic::Uv].map(|semantic| floats.model.layout.attribute(semantic).map_or("0", |_| "1"));
    let printed = command::run(Command::new(program).args([&vertices, &indices]).args(has).arg(&indices))?;
    let (bytes, seconds) = printed.trim().split_once(' ').context("a size and a time")?;
    let decoded: Vec<u32> = bytemuck::pod_collect_to_vec(&std::fs::read(indices)?);
    Ok(Score { bytes: bytes.parse()?, seconds: seconds.parse()?, acmr: acmr(&decoded) })
}

/// Without zstd and with it, on buffers that are quantised and ordered.
fn meshoptimizer(stored: &Sample) -> Result<[Score; 2]> {
    fn run<const STRIDE: usize>(stored: &Sample) -> Result<[Score; 2]>
    where
        [u8; STRIDE]: Default,
    {
        let (vertices, indices) = (stored.vertices.as_chunks::<STRIDE>().0, stored.wide_indices());
        let streams =
            [meshopt::encode_vertex_buffer(vertices)?, meshopt::encode_index_buffer(&indices, vertices.len())?];
        let (plain, acmr) = (streams.concat(), acmr(&indices));
        let decode = |bytes: &[u8]| {
            let (first, second) = bytes.split_at(streams[0].len());
            let decoded = meshopt::decode_vertex_buffer::<[u8; STRIDE]>(first, vertices.len())?;
            Ok((decoded, meshopt::decode_index_buffer::<u32>(second, indices.len())?))
        };
        let (frame, mut context, mut room) =
            (zstd::bulk::compress(&plain, 19)?, zstd::bulk::Decompressor::new()?, plain.clone());
        let with_zstd = measure::brief(|| {
            context.decompress_to_buffer(&frame, &mut room[..])?;
            decode(&room)
        })?;
        let without = Score { bytes: plain.len(), seconds: measure::brief(|| decode(&plain))?, acmr };
        Ok([without, Score { bytes: frame.len(), seconds: with_zstd, acmr }])
    }
    match stored.model.layout.stride {
        8 => run::<8>(stored),
        16 => run::<16>(stored),
        20 => run::<20>(stored),
        stride => anyhow::bail!("no vertex type has {stride} bytes"),
    }
}
