//! A primitive as a shape.

use glam::Vec3;

use super::accessor::{FLOAT, Rows, are_finite};
use super::buffers::Buffers;
use super::draco::Decoded;
use super::json::{Attributes, Primitive};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::gpu::{Kind, Semantic};
use crate::mesh::{Attribute, Indices, Mesh, Table};
use crate::model::{Binding, Influence, Influences, Morph, Shape};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

impl Primitive {
    fn mode(&self) -> usize {
        self.mode.map_or(TRIANGLES, |mode| mode.0)
    }

    pub(super) fn is_lines_or_points(&self) -> bool {
        self.mode() < TRIANGLES
    }

    /// How many triangles its accessors declare.
    pub(super) fn triangle_count(&self, buffers: &Buffers) -> Result<usize> {
        let Some(&positions) = self.attributes.get("POSITION") else { return Ok(0) };
        let corners = buffers.accessor(self.indices.unwrap_or(positions))?.count.0;
        match self.mode() {
            ..TRIANGLES => Ok(0),
            TRIANGLES => Ok(corners / 3),
            STRIP | FAN => Ok(corners.saturating_sub(2)),
            mode => Err(Error::invalid(format!("{mode} is not a primitive mode"))),
        }
    }
}

/// What some node of the scene puts to use. The rest is not read.
#[derive(Default)]
pub(super) struct Wanted {
    pub(super) binding: bool,
    /// For each morph target, up to the last that is.
    pub(super) morphs: Vec<bool>,
    /// The targets of a scene move neither UVs nor colours.
    pub(super) is_for_scene: bool,
}

/// The primitive must have triangles.
pub(super) fn shape(buffers: &Buffers, primitive: &Primitive, slot: u32, wanted: &Wanted) -> Result<Shape> {
    let triangles = primitive.triangle_count(buffers)?;
    let draco = primitive.extensions.draco.as_ref().map(|how| Decoded::new(buffers, how, triangles)).transpose()?;
    let (vertices, mut indices) = match &draco {
        Some(draco) => (draco.vertex_count(), Some(draco.indices()?)),
        None => {
            let vertices = buffers.count(primitive.attributes["POSITION"])?;
            (vertices, triangle_list(buffers, primitive, triangles)?)
        }
    };
    if let Some(most) = indices.as_ref().and_then(|list| list.iter().copied().max()).filter(|&i| i as usize >= vertices)
    {
        return Err(Error::invalid(format!("index {most} is out of range: there are {vertices} vertices")));
    }
    // Primitives may share one large array of vertices. Reading all of it for each is quadratic.
    let used = indices.as_mut().filter(|list| list.len() < vertices && draco.is_none());
    let used = used.map(|list| renumber(list)).transpose()?;
    let rows =
        used.as_deref().map_or(Rows::First(if indices.is_some() { vertices } else { 3 * triangles }), Rows::These);

    let material = primitive.material.map(|index| index.of(&buffers.root.materials, "material")).transpose()?;
    let has_first = |[first, _]: &[usize; 2]| primitive.attributes.contains_key(&format!("TEXCOORD_{first}"));
    let uv_sets = material.map(|material| material.uv_sets()).filter(has_first).unwrap_or([0, 1]);
    let vertices = Vertices { buffers, primitive, draco, rows, uv_sets, indices: indices.map(Into::into) };
    let mut shape = Shape::new(vertices.mesh()?, slot);
    shape.binding = wanted.binding.then(|| vertices.influences().map(Binding::Weighted)).transpose()?;
    let is_moved = |kind| !wanted.is_for_scene || matches!(kind, Kind::Point | Kind::Direction);
    for (number, target) in primitive.targets.iter().enumerate().take(wanted.morphs.len()) {
        let offsets = wanted.morphs[number].then(|| vertices.offsets(target, &shape.mesh, is_moved)).transpose();
        let offsets = offsets.map_err(|error| error.within(format_args!("morph target {number}")))?.unwrap_or_default();
        if wanted.is_for_scene && !offsets.iter().all(|(_, own)| are_finite(own)) {
            return Err(Error::invalid(format!("morph target {number} has a value that is not a finite number")));
        }
        memory::push(&mut shape.morphs, Morph::Attributes(offsets))?;
    }
    while wanted.is_for_scene && shape.morphs.len() < wanted.morphs.len() {
        buffers.spend(size_of::<Morph>())?;
        memory::push(&mut shape.morphs, Morph::Attributes(Vec::new()))?;
    }
    Ok(shape)
}

/// Three indices for each triangle, or `None` if the vertices are in that order.
fn triangle_list(buffers: &Buffers, primitive: &Primitive, triangles: usize) -> Result<Option<Vec<u32>>> {
    let mut stored = primitive.indices.map(|accessor| buffers.indices(accessor)).transpose()?;
    let mode = primitive.mode();
    if mode == TRIANGLES {
        stored.iter_mut().for_each(|list| list.truncate(3 * triangles));
        return Ok(stored);
    }
    let list = parallel::tabulate(triangles, |n| {
        let corners = if mode == STRIP { [n, n + 1 + n % 2, n + 2 - n % 2] } else { [n + 1, n + 2, 0] };
        corners.map(|corner| stored.as_ref().map_or(corner as u32, |stored| stored[corner]))
    })?;
    Ok(Some(list.into_flattened()))
}

/// Returns the vertices that are used, and makes the indices count into those.
fn renumber(indices: &mut [u32]) -> Result<Vec<u32>> {
    let mut used = memory::copied(indices)?;
    used.sort_unstable();
    used.dedup();
    parallel::update(indices, |_, index| *index = used.partition_point(|vertex| vertex < index) as u32);
    Ok(used)
}

struct Vertices<'a> {
    buffers: &'a Buffers<'a>,
    primitive: &'a Primitive,
    draco: Option<Decoded<'a>>,
    rows: Rows<'a>,
    /// The file's number for each of our UV sets.
    uv_sets: [usize; 2],
    indices: Option<Indices>,
}

impl Vertices<'_> {
    fn name(&self, semantic: Semantic) -> String {
        match semantic {
            Semantic::Position => "POSITION".into(),
            Semantic::Normal => "NORMAL".into(),
            Semantic::Tangent => "TANGENT".into(),
            Semantic::Uv => format!("TEXCOORD_{}", self.uv_sets[0]),
            Semantic::SecondUv => format!("TEXCOORD_{}", self.uv_sets[1]),
            Semantic::Color => "COLOR_0".into(),
            Semantic::Joints => "JOINTS_0".into(),
            Semantic::Weights => "WEIGHTS_0".into(),
            Semantic::MoreJoints => "JOINTS_1".into(),
            Semantic::MoreWeights => "WEIGHTS_1".into(),
        }
    }

    fn mesh(&self) -> Result<Mesh> {
        let mut mesh = Mesh::new(self.attribute(self.stored("POSITION")?.unwrap_or_default()))?;
        // Tangents mean nothing without the normals that they were made for.
        if let Some(normals) = self.directions("NORMAL")? {
            mesh = mesh.with_normals(normals)?;
            if let Some(tangents) = self.directions("TANGENT")? {
                mesh = mesh.with_tangents(tangents)?;
            }
        }
        for row in [Table::uvs(), Table::second_uvs()] {
            if let Some(mut uvs) = self.stored::<2>(&self.name(row.semantic))? {
                // glTF's V points down. Adding zero turns -0 into 0, so that equal UVs weld.
                parallel::update(&mut uvs, |_, [u, v]| (*u, *v) = (*u + 0.0, 1.0 - *v));
                mesh = mesh.with(row, self.attribute(uvs))?;
            }
        }
        match self.stored("COLOR_0")? {
            Some(colors) => mesh.with_colors(self.attribute(colors)),
            None => Ok(mesh),
        }
    }

    fn attribute<T: Copy>(&self, values: Vec<T>) -> Attribute<T> {
        Attribute::from_valid(values, self.indices.clone())
    }

    fn stored<const N: usize>(&self, name: &str) -> Result<Option<Vec<[f32; N]>>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        if let Some(draco) = &self.draco
            && let Some(values) = draco.floats(name, self.buffers.accessor(index)?)?
        {
            return Ok(Some(values));
        }
        self.buffers.floats(index, self.rows).map(Some)
    }

    /// Normals or tangents. Quantising changes their length, so it is restored.
    fn directions<const N: usize>(&self, name: &str) -> Result<Option<Attribute<[f32; N]>>> {
        let Some(mut values) = self.stored::<N>(name)? else { return Ok(None) };
        if self.buffers.accessor(self.primitive.attributes[name])?.component_type.0 != FLOAT {
            parallel::update(&mut values, |_, value| Vec3::from_slice(value).normalize_or_zero().write_to_slice(value));
        }
        Ok(Some(self.attribute(values)))
    }

    /// What a morph target adds to each of the mesh's attributes.
    fn offsets(
        &self,
        target: &Attributes,
        mesh: &Mesh,
        is_moved: impl Fn(Kind) -> bool,
    ) -> Result<Vec<(Semantic, Vec<f32>)>> {
        let mut all = Vec::new();
        for (semantic, _) in mesh.semantics().filter(|(semantic, _)| is_moved(semantic.kind())) {
            let Some(&accessor) = target.get(&self.name(semantic)) else { continue };
            let (width, given) = (semantic.float_format().size() / 4, self.buffers.accessor(accessor)?.width()?);
            let mut offsets = match width {
                2 => self.buffers.floats::<2>(accessor, self.rows)?.into_flattened(),
                3 => self.buffers.floats::<3>(accessor, self.rows)?.into_flattened(),
                _ => self.buffers.floats::<4>(accessor, self.rows)?.into_flattened(),
            };
            // A tangent's sign stays, and so does what the target lacks.
            let moving = if semantic.kind() == Kind::Direction { 3 } else { given };
            offsets.chunks_mut(width).for_each(|offset| offset[moving.min(width)..].fill(0.0));
            offsets.iter_mut().skip(1).step_by(2).take_while(|_| semantic.kind() == Kind::Uv).for_each(|v| *v = -*v);
            all.push((semantic, offsets));
        }
        Ok(all)
    }

    /// Each vertex's first joint, and the others that have weight.
    fn influences(&self) -> Result<Influences> {
        let mut sets = Vec::new();
        while let Some(joints) = self.stored::<4>(&format!("JOINTS_{}", sets.len()))?
            && let Some(weights) = self.stored::<4>(&format!("WEIGHTS_{}", sets.len()))?
        {
            sets.push((joints, weights));
        }
        let mut influences = Influences::default();
        for row in 0..self.rows.len() {
            let slots = sets.iter().flat_map(|(joints, weights)| joints[row].into_iter().zip(weights[row]));
            let used = slots.enumerate().filter(|&(slot, (_, weight))| slot == 0 || weight > 0.0);
            influences
                .push(used.map(|(_, (joint, weight))| Influence { joint: joint as u32, weight: weight.into() }))?;
        }
        Ok(influences)
    }
}
