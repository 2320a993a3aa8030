//! Baking a scene's placed shapes into one mesh.

use std::ops::Range;

use bytemuck::Zeroable;
use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::placement::Placement;
use super::shape::Shape;
use super::{Attribute, Draft, Indices, Material, Mesh, Part, Polygons, Shading, Value};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};

/// What a scene will bake to. Readers count it first, so that one past a limit costs nothing.
#[derive(Default)]
pub(crate) struct Tally {
    instances: u64,
    triangles: u64,
}

impl Tally {
    /// Counts `copies` of a mesh that is so many shapes and triangles.
    pub(crate) fn add(&mut self, copies: usize, shapes: usize, triangles: u64, limits: &Limits) -> Result<()> {
        self.instances = self.instances.saturating_add((copies as u64).saturating_mul(shapes as u64));
        self.triangles = self.triangles.saturating_add((copies as u64).saturating_mul(triangles));
        limits.check_instances(self.instances)?;
        limits.check_triangles(self.triangles)
    }
}

#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) shapes: Vec<Shape>,
    pub(crate) objects: Vec<Object>,
    pub(crate) materials: Vec<Material>,
}

/// Something with a name, which becomes a part for each of its materials.
pub(crate) struct Object {
    pub(crate) name: String,
    pub(crate) shapes: Range<usize>,
    /// The material in each of the shapes' slots.
    pub(crate) materials: Vec<Option<usize>>,
    /// Where each copy of the shapes goes.
    pub(crate) transforms: Vec<DAffine3>,
    pub(crate) presence: Presence,
}

/// What a file says of when an object is drawn. Readers only record it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Presence {
    /// By its own switch or by one that it inherits.
    pub(crate) is_hidden: bool,
    pub(crate) level: Option<Level>,
}

/// A place in an LOD group, whose levels stand in for one another.
#[derive(Clone, Copy)]
pub(crate) struct Level {
    pub(crate) group: usize,
    /// 0 is the finest.
    pub(crate) number: usize,
}

/// One copy of one shape.
struct Instance<'a> {
    shape: &'a Shape,
    /// The shape's mesh, wound so that it faces out once it is placed.
    mesh: &'a Mesh,
    transform: &'a DAffine3,
}

impl Scene {
    /// Positions come out relative to `origin`, and normals and tangents that a shape lacks are NaN.
    pub(crate) fn bake(mut self, origin: DVec3, shading: Shading, limits: &Limits) -> Result<Draft> {
        let mut reversed = memory::filled(None, self.shapes.len())?;
        for object in &mut self.objects {
            object.transforms.iter_mut().for_each(|transform| transform.translation -= origin);
            if object.transforms.iter().any(mirrors) {
                for shape in object.shapes.clone() {
                    if reversed[shape].is_none() {
                        reversed[shape] = Some(self.shapes[shape].reversed()?);
                    }
                }
            }
        }
        let (mut instances, mut polygons, mut parts) = (Vec::new(), Polygons::default(), Vec::new());
        let mut triangles = 0;
        for object in &self.objects {
            let mut own_parts = HashMap::default();
            for (shape, reversed) in self.shapes[object.shapes.clone()].iter().zip(&reversed[object.shapes.clone()]) {
                for transform in &object.transforms {
                    let mesh = reversed.as_ref().filter(|_| mirrors(transform)).unwrap_or(&shape.mesh);
                    memory::push(&mut instances, Instance { shape, mesh, transform })?;
                    limits.check_triangles((triangles + mesh.triangle_count()) as u64)?;
                    polygons.append(&shape.polygons, triangles)?;
                    let first = triangles;
                    for &(end, slot) in &shape.slots {
                        let material = object.materials.get(slot as usize).copied().flatten();
                        let part = *own_parts.entry(material).or_insert(parts.len());
                        if part == parts.len() {
                            memory::push(&mut parts, Part::new(&object.name, material, triangles..triangles))?;
                        }
                        parts[part].add(triangles..first + end as usize)?;
                        triangles = first + end as usize;
                    }
                }
            }
        }
        if instances.is_empty() {
            return Err(Error::invalid("no triangles: the scene has no mesh with faces"));
        }
        let mesh = Baker { instances: &instances, limits }.mesh()?;
        let materials = used_materials(self.materials, &mut parts)?;
        Ok(Draft { mesh: mesh.with_parts(parts, materials)?, polygons, shading })
    }
}

fn mirrors(transform: &DAffine3) -> bool {
    transform.matrix3.determinant() < 0.0
}

/// Drops the materials that no part has, and renumbers the rest.
fn used_materials(mut materials: Vec<Material>, parts: &mut [Part]) -> Result<Vec<Material>> {
    let mut used = memory::with_capacity(parts.len())?;
    used.extend(parts.iter().filter_map(|part| part.material));
    used.sort_unstable();
    used.dedup();
    for part in parts {
        part.material = part.material.and_then(|old| used.binary_search(&old).ok());
    }
    memory::collect(used.into_iter().map(|old| std::mem::take(&mut materials[old])))
}

struct Baker<'a> {
    instances: &'a [Instance<'a>],
    limits: &'a Limits,
}

impl Baker<'_> {
    fn mesh(&self) -> Result<Mesh> {
        if let [Instance { shape: Shape { exact: None, .. }, mesh, transform }] = self.instances
            && **transform == DAffine3::IDENTITY
        {
            return mesh.try_clone();
        }
        let starts = self.starts(|mesh| mesh.positions.values().len())?;
        let values = self.join(&starts, |_, instance, range, slots| {
            let placement = Placement::new(*instance.transform);
            range.zip(slots).for_each(|(vertex, slot)| *slot = placement.position(instance.shape.position(vertex)));
        })?;
        let indices = self.indices(&starts, |mesh| mesh.positions.shared_indices())?;
        let positions = Attribute::from_valid(values, indices);
        if positions.first_not_finite().is_some() {
            return Err(Error::invalid("a transform takes a position past the range of 32-bit floats"));
        }
        Ok(Mesh {
            normals: self.attribute(&positions, Mesh::normals, [f32::NAN; 3], Placement::normal)?,
            tangents: self.attribute(&positions, Mesh::tangents, [f32::NAN; 4], Placement::tangent)?,
            uvs: self.attribute(&positions, Mesh::uvs, [0.0; 2], |_, uv| uv)?,
            second_uvs: self.attribute(&positions, Mesh::second_uvs, [0.0; 2], |_, uv| uv)?,
            colors: self.attribute(&positions, Mesh::colors, [1.0; 4], |_, color| color)?,
            ..Mesh::new(positions)?
        })
    }

    /// An instance that lacks the attribute has `filler` at each of its positions.
    fn attribute<T: Value>(
        &self,
        positions: &Attribute<[f32; 3]>,
        of: impl Fn(&Mesh) -> Option<&Attribute<T>> + Sync,
        filler: T,
        place: impl Fn(&Placement, T) -> T + Sync,
    ) -> Result<Option<Attribute<T>>> {
        let meshes = || self.instances.iter().map(|instance| instance.mesh);
        if meshes().all(|mesh| of(mesh).is_none()) {
            return Ok(None);
        }
        let starts = self.starts(|mesh| of(mesh).map_or(mesh.positions.values().len(), |own| own.values().len()))?;
        let values = self.join(&starts, |_, instance, range, slots| match of(instance.mesh) {
            Some(own) => {
                let placement = Placement::new(*instance.transform);
                own.values()[range].iter().zip(slots).for_each(|(&value, slot)| *slot = place(&placement, value));
            }
            None => slots.fill(filler),
        })?;
        let indices = if meshes().all(|mesh| of(mesh).is_none_or(|own| own.is_indexed_like(&mesh.positions))) {
            positions.shared_indices()
        } else {
            let of = |mesh: &Mesh| of(mesh).map_or_else(|| mesh.positions.shared_indices(), Attribute::shared_indices);
            self.indices(&starts, of)?
        };
        Ok(Some(Attribute::from_valid(values, indices)))
    }

    /// The joined indices into values that begin at `starts`.
    fn indices(&self, starts: &[usize], of: impl Fn(&Mesh) -> Option<Indices> + Sync) -> Result<Option<Indices>> {
        if self.instances.len() == 1 || self.instances.iter().all(|instance| of(instance.mesh).is_none()) {
            return Ok(of(self.instances[0].mesh));
        }
        let indices = self.join(&self.starts(Mesh::corner_count)?, |number, instance, range, slots| {
            let start = starts[number] as u32;
            match of(instance.mesh) {
                Some(own) => own[range].iter().zip(slots).for_each(|(index, slot)| *slot = start + index),
                None => range.zip(slots).for_each(|(corner, slot)| *slot = start + corner as u32),
            }
        })?;
        Ok(Some(indices.into()))
    }

    /// Where each instance's items begin in a joined array, and then where the array ends.
    fn starts(&self, len: impl Fn(&Mesh) -> usize) -> Result<Vec<usize>> {
        let mut starts = memory::zeroed::<usize>(self.instances.len() + 1)?;
        for (number, instance) in self.instances.iter().enumerate() {
            starts[number + 1] = starts[number] + len(instance.mesh);
            // Values that no triangle uses multiply too.
            self.limits.check_triangles(starts[number + 1] as u64 / 3)?;
        }
        Ok(starts)
    }

    /// A joined array. `fill` gets an instance with its number, some of its items, and their slots.
    fn join<T: Zeroable + Send>(
        &self,
        starts: &[usize],
        fill: impl Fn(usize, &Instance, Range<usize>, &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let mut joined = memory::zeroed(starts[self.instances.len()])?;
        parallel::visit(joined.chunks_mut(parallel::BLOCK).enumerate(), |(block, mut slots)| {
            let mut at = block * parallel::BLOCK;
            let mut number = starts.partition_point(|&start| start <= at) - 1;
            while !slots.is_empty() {
                let (first, len) = (at - starts[number], slots.len().min(starts[number + 1] - at));
                let (own, rest) = slots.split_at_mut(len);
                fill(number, &self.instances[number], first..first + len, own);
                (slots, at, number) = (rest, at + len, number + 1);
            }
        });
        Ok(joined)
    }
}
