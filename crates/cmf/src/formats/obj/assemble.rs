//! Joining an OBJ's chunks, in order, into one mesh.

use std::sync::Arc;

use super::chunk::Chunk;
use super::colors::Colors;
use super::groups::Groups;
use super::index::{self, MISSING, MOST_VALUES};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::formats::Context;
use crate::formats::text::{Cursor, Span, Text};
use crate::mesh::{Attribute, Draft, Indices, Mesh, Polygons};
use crate::options::Loss;

#[derive(Default)]
pub(super) struct Assembly {
    positions: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    colors: Colors,
    position_indices: Vec<u32>,
    uv_indices: OtherIndices,
    normal_indices: OtherIndices,
    polygons: Polygons,
    groups: Groups,
    receipts: Vec<Receipt>,
    has_loose_elements: bool,
    has_free_form_surfaces: bool,
    has_unknown_statements: bool,
    chunks_left: usize,
}

/// What it takes to check a chunk's indices once all values are counted.
struct Receipt {
    span: Span,
    /// Positions, UVs and normals before the chunk.
    before: [u32; 3],
    /// How many of each its indices need.
    needs: [u32; 3],
}

/// The indices of UVs or normals. Many files have none, or repeat the positions': neither takes memory.
#[derive(Default)]
enum OtherIndices {
    #[default]
    None,
    LikePositions,
    Own(Vec<u32>),
}

impl Assembly {
    pub(super) fn new(chunks: usize) -> Self {
        Self { chunks_left: chunks, ..Self::default() }
    }

    fn counts(&self) -> [u32; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()].map(|count| count as u32)
    }

    pub(super) fn add(&mut self, chunk: &mut Chunk, limits: &Limits) -> Result<()> {
        let (before, first_triangle) = (self.counts(), self.position_indices.len() / 3);
        limits.check_triangles((first_triangle + chunk.triangles[0].len()) as u64)?;
        if before.iter().zip(chunk.counts()).any(|(&before, more)| before as usize + more >= MOST_VALUES as usize) {
            return Err(Error::limit(format!("an OBJ may have at most {MOST_VALUES} vertices")));
        }

        let needs = [0, 1, 2].map(|kind| resolve(chunk.triangles[kind].as_flattened_mut(), before[kind]));
        memory::push(&mut self.receipts, Receipt { span: chunk.span.clone(), before, needs })?;
        let [positions, uvs, normals] = chunk.triangles.each_ref().map(|list| list.as_flattened());
        let left = self.chunks_left;
        self.chunks_left -= 1;
        self.uv_indices.add(uvs, &self.position_indices, positions, left)?;
        self.normal_indices.add(normals, &self.position_indices, positions, left)?;
        memory::extend_one_of(left, &mut self.position_indices, positions)?;
        self.polygons.append(&chunk.polygons, first_triangle)?;
        for (triangle, statement) in chunk.statements.drain(..) {
            self.groups.apply(first_triangle + triangle, statement)?;
        }

        self.colors.append(&chunk.colors, self.positions.len(), left)?;
        memory::extend_one_of(left, &mut self.positions, &chunk.positions)?;
        memory::extend_one_of(left, &mut self.uvs, &chunk.uvs)?;
        memory::extend_one_of(left, &mut self.normals, &chunk.normals)?;
        self.has_loose_elements |= chunk.has_loose_elements;
        self.has_free_form_surfaces |= chunk.has_free_form_surfaces;
        self.has_unknown_statements |= chunk.has_unknown_statements;
        Ok(())
    }

    /// Finds the first index that is out of range, by parsing its chunk again a line at a time.
    pub(super) fn check_indices(&self, text: &Text) -> Result<()> {
        let counts = self.counts();
        // An index into UVs or normals that the file has none of counts as missing.
        let kinds = || (0..3).filter(|&kind| kind == 0 || counts[kind] > 0);
        let is_bad = |receipt: &&Receipt| kinds().any(|kind| receipt.needs[kind] > counts[kind]);
        let Some(receipt) = self.receipts.iter().find(is_bad) else { return Ok(()) };

        let (mut chunk, mut scratch) = (Chunk::default(), Vec::new());
        let (base, lines) = text.lines(&receipt.span, &mut scratch)?;
        let mut cursor = Cursor::new(base, lines);
        while !cursor.is_done() {
            let line = cursor;
            chunk.triangles.iter_mut().for_each(Vec::clear);
            chunk.line(&mut cursor)?;
            for kind in kinds() {
                let (before, so_far) = (receipt.before[kind], chunk.counts()[kind]);
                let mut codes = chunk.triangles[kind].as_flattened().iter();
                if let Some(&code) =
                    codes.find(|&&code| code != MISSING && index::resolve(code, before) >= counts[kind])
                {
                    let (one, many) = [("vertex", "vertices"), ("UV", "UVs"), ("normal", "normals")][kind];
                    let (total, earlier) = (counts[kind], before as usize + so_far);
                    return Err(line.error(match index::written(code, so_far) {
                        0 => format!("{one} index 0 is not valid: OBJ indices start at 1"),
                        index @ ..0 => format!("{one} index {index} is out of range: {earlier} {many} come before it"),
                        index => format!("{one} index {index} is out of range: there are {total} {many}"),
                    }));
                }
            }
        }
        Err(Error::invalid("the file changed while it was being read"))
    }

    pub(super) fn finish(self, context: &mut Context) -> Result<Draft> {
        if self.position_indices.is_empty() {
            return Err(Error::invalid(match self.positions.len() {
                _ if self.has_free_form_surfaces => {
                    "no triangles: the file has only free-form surfaces; export it as polygons".to_owned()
                }
                0 => "no triangles: the file has neither vertices nor faces; is it an OBJ?".to_owned(),
                count => format!("no triangles: the file has {count} vertices and no faces, like a point cloud"),
            }));
        }
        context.leave_out_if([
            (self.has_loose_elements, Loss::LinesAndPoints),
            (self.has_free_form_surfaces, Loss::FreeFormSurfaces),
            (self.has_unknown_statements, Loss::UnknownData),
        ]);
        let colors = self.colors.finish(self.positions.len())?;
        let indices = Arc::new(self.position_indices);
        let mut mesh = Mesh::new(Attribute::from_valid(self.positions, Some(indices.clone())))?;
        if let Some(uvs) = self.uv_indices.attribute(self.uvs, [0.0; 2], &indices)? {
            mesh = mesh.with_uvs(uvs)?;
        }
        if let Some(normals) = self.normal_indices.attribute(self.normals, [f32::NAN; 3], &indices)? {
            mesh = mesh.with_normals(normals)?;
        }
        if let Some(colors) = colors {
            mesh = mesh.with_colors(Attribute::from_valid(colors, Some(indices)))?;
        }
        let (parts, materials, shading) = self.groups.finish(mesh.triangle_count(), context)?;
        Ok(Draft { mesh: mesh.with_parts(parts, materials)?, polygons: self.polygons, shading })
    }
}

/// Resolves negative indices, and returns how many values the indices need.
fn resolve(codes: &mut [u32], before: u32) -> u32 {
    // Adding one turns a missing index into a need for none.
    let needs = |needs: u32, code: u32| needs.max(code.wrapping_add(1));
    fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => match codes.iter().copied().fold(0, needs) {
        count @ ..=MOST_VALUES => count,
        _ => codes.iter_mut().fold(0, |count, code| {
            *code = index::resolve(*code, before);
            needs(count, *code)
        }),
    })
}

impl OtherIndices {
    /// Adds a chunk's indices. The positions' indices are `earlier` before it, and `positions` in it.
    fn add(&mut self, indices: &[u32], earlier: &[u32], positions: &[u32], chunks_left: usize) -> Result<()> {
        match self {
            Self::None if indices.is_empty() => return Ok(()),
            Self::None if earlier.is_empty() && indices == positions => *self = Self::LikePositions,
            Self::None => *self = Self::Own(Vec::new()),
            Self::LikePositions if indices != positions => *self = Self::Own(memory::copied(earlier)?),
            _ => {}
        }
        if let Self::Own(list) = self {
            memory::pad(list, earlier.len(), MISSING)?;
            memory::extend_one_of(chunks_left, list, indices)?;
        }
        Ok(())
    }

    /// The attribute, with `filler` at corners that have no index.
    fn attribute<T: Copy>(self, mut values: Vec<T>, filler: T, positions: &Indices) -> Result<Option<Attribute<T>>> {
        let indices = match self {
            _ if values.is_empty() => return Ok(None),
            Self::None => return Ok(None),
            Self::LikePositions => positions.clone(),
            Self::Own(mut list) => {
                memory::pad(&mut list, positions.len(), MISSING)?;
                let has_gaps = |block: &[u32]| block.contains(&MISSING);
                if parallel::reduce(list.chunks(4 * parallel::BLOCK), false, has_gaps, |a, b| a | b) {
                    let last = values.len() as u32;
                    parallel::update(&mut list, |_, index| *index = last.min(*index));
                    memory::push(&mut values, filler)?;
                }
                list.into()
            }
        };
        Ok(Some(Attribute::from_valid(values, Some(indices))))
    }
}
