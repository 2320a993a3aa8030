//! A primitive as a shape, in its pose.

use glam::{DAffine2, DAffine3, DMat3, DVec3, Vec2, Vec3};

use super::accessor::{FLOAT, Rows};
use super::buffers::Buffers;
use super::draco::Decoded;
use super::json::{Primitive, Whole};
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::shape::Shape;
use crate::mesh::{Attribute, Indices, Mesh};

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

/// What bends a mesh.
#[derive(Clone, Copy)]
pub(super) struct Pose<'a> {
    /// The weight of each morph target.
    pub(super) weights: &'a [f32],
    /// Where each joint takes its vertices, and where vertices with no joint go.
    pub(super) skin: Option<(&'a [DAffine3], &'a DAffine3)>,
}

/// The primitive must have triangles.
pub(super) fn shape(buffers: &Buffers, primitive: &Primitive, slot: u32, pose: Pose) -> Result<Shape> {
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

    let vertices =
        Vertices { buffers, primitive, draco, rows, weights: pose.weights, indices: indices.map(Into::into) };
    let mut shape = Shape::new(vertices.mesh()?, slot);
    if let Some((joints, unbound)) = pose.skin {
        shape.skin(&vertices.skinning(joints, unbound)?)?;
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
    weights: &'a [f32],
    indices: Option<Indices>,
}

impl Vertices<'_> {
    fn mesh(&self) -> Result<Mesh> {
        let positions = self.morphed::<3, 3>("POSITION")?.unwrap_or_default();
        let mut mesh = Mesh::new(self.attribute(positions))?;
        // Tangents mean nothing without the normals that they were made for.
        if let Some(normals) = self.directions("NORMAL")? {
            mesh = mesh.with_normals(normals)?;
            if let Some(tangents) = self.directions("TANGENT")? {
                mesh = mesh.with_tangents(tangents)?;
            }
        }
        let material = self.primitive.material.map(|index| index.of(&self.buffers.root.materials, "material"));
        let material = material.transpose()?;
        let has_set = |set: &usize| self.primitive.attributes.contains_key(&format!("TEXCOORD_{set}"));
        let main = material.map(|material| material.main_uv_set()).filter(has_set).unwrap_or(0);
        let uvs = |set| self.uvs(set, material.map_or(DAffine2::IDENTITY, |material| material.uv_transform(set)));
        if let Some(uvs) = uvs(main)? {
            mesh = mesh.with_uvs(uvs)?;
        }
        if let Some(uvs) = uvs(usize::from(main == 0))? {
            mesh = mesh.with_second_uvs(uvs)?;
        }
        match self.colors()? {
            Some(colors) => mesh.with_colors(colors),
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

    /// The morph targets of an attribute that count, with their weights.
    fn targets(&self, name: &str) -> impl Iterator<Item = (Whole, f32)> {
        let targets = self.primitive.targets.iter().zip(self.weights).filter(|(_, weight)| **weight != 0.0);
        targets.filter_map(move |(target, &weight)| Some((*target.get(name)?, weight)))
    }

    /// Morph targets move the first `MOVING` components, or as many as they have.
    fn morphed<const N: usize, const MOVING: usize>(&self, name: &str) -> Result<Option<Vec<[f32; N]>>> {
        let Some(mut values) = self.stored::<N>(name)? else { return Ok(None) };
        for (target, weight) in self.targets(name) {
            let offsets = self.buffers.floats::<N>(target, self.rows)?;
            let moving = MOVING.min(self.buffers.accessor(target)?.width()?);
            parallel::update(&mut values, |row, value| {
                (0..moving).for_each(|at| value[at] += weight * offsets[row][at])
            });
        }
        Ok(Some(values))
    }

    /// Normals or tangents. Quantising and morphing change their length, so it is restored.
    fn directions<const N: usize>(&self, name: &str) -> Result<Option<Attribute<[f32; N]>>> {
        let Some(mut values) = self.morphed::<N, 3>(name)? else { return Ok(None) };
        let is_float = self.buffers.accessor(self.primitive.attributes[name])?.component_type.0 == FLOAT;
        if !is_float || self.targets(name).next().is_some() {
            parallel::update(&mut values, |_, value| Vec3::from_slice(value).normalize_or_zero().write_to_slice(value));
        }
        Ok(Some(self.attribute(values)))
    }

    /// The specification clamps colours once they are morphed.
    fn colors(&self) -> Result<Option<Attribute<[f32; 4]>>> {
        let Some(mut colors) = self.morphed::<4, 4>("COLOR_0")? else { return Ok(None) };
        if self.targets("COLOR_0").next().is_some() {
            parallel::update(&mut colors, |_, color| *color = color.map(|channel| channel.clamp(0.0, 1.0)));
        }
        Ok(Some(self.attribute(colors)))
    }

    fn uvs(&self, set: usize, transform: DAffine2) -> Result<Option<Attribute<[f32; 2]>>> {
        let Some(mut uvs) = self.morphed::<2, 2>(&format!("TEXCOORD_{set}"))? else { return Ok(None) };
        parallel::update(&mut uvs, |_, uv| {
            let placed = transform.transform_point2(Vec2::from(*uv).as_dvec2());
            *uv = [placed.x as f32, (1.0 - placed.y) as f32];
        });
        Ok(Some(self.attribute(uvs)))
    }

    /// Each vertex's blend of its joints' transforms. One with no weight follows its first joint.
    fn skinning(&self, joints: &[DAffine3], unbound: &DAffine3) -> Result<Vec<DAffine3>> {
        let mut sums = memory::filled((DMat3::ZERO, DVec3::ZERO, 0.0), self.rows.len())?;
        let mut transforms = memory::filled(*unbound, self.rows.len())?;
        for set in 0.. {
            let numbers = self.stored::<4>(&format!("JOINTS_{set}"))?;
            let Some((numbers, weights)) = numbers.zip(self.stored::<4>(&format!("WEIGHTS_{set}"))?) else { break };
            if set == 0 {
                parallel::update(&mut transforms, |row, own| {
                    *own = *joints.get(numbers[row][0] as usize).unwrap_or(unbound)
                });
            }
            for (sum, (numbers, weights)) in sums.iter_mut().zip(numbers.iter().zip(weights)) {
                for (&number, weight) in numbers.iter().zip(weights.map(f64::from)).filter(|(_, weight)| *weight > 0.0)
                {
                    let joint = Whole(number as usize).of(joints, "joint")?;
                    *sum = (sum.0 + joint.matrix3 * weight, sum.1 + joint.translation * weight, sum.2 + weight);
                }
            }
        }
        for (transform, (matrix, translation, total)) in transforms.iter_mut().zip(sums) {
            if total > 0.0 {
                *transform = DAffine3::from_mat3_translation(matrix / total, translation / total);
            }
        }
        Ok(transforms)
    }
}
