//! One normal for each vertex: the sum of its triangles' normals, each weighted by its angle there
//! (Thürmer and Wüthrich, 1998). Most vertices need no more.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;

use super::faces::{BATCH, Faces};
use super::split::{self, Rule};
use super::surface::{Surface, unit};
use crate::base::error::Result;
use crate::base::{memory, parallel};
use crate::mesh::{Attribute, Indices};

impl Surface<'_> {
    pub(super) fn normals(self, rule: Rule) -> Result<Attribute<[f32; 3]>> {
        let mut normals = self.smooth_normals()?;
        let suspects = match rule {
            Rule::Smooth => Vec::new(),
            Rule::Crease(angle) => self.near_creases(&normals, angle)?,
            Rule::Groups(groups) => self.between_groups(groups)?,
        };
        let indices = split::split(&self, &suspects, rule, &mut normals)?;
        Ok(Attribute::from_valid(normals, Some(indices.map_or(self.indices, Indices::new))))
    }

    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    /// Calls `visit` with each item, the batch that holds its triangle, and its lane there.
    #[inline(always)]
    pub(super) fn each_face<const ANGLES: bool, T: Copy + Default>(
        &self,
        mut items: impl Iterator<Item = T>,
        triangle: impl Fn(T) -> [u32; 3],
        mut visit: impl FnMut(T, &Faces, usize),
    ) {
        let (mut faces, mut batch) = (Faces::new(), [T::default(); BATCH]);
        loop {
            let mut len = 0;
            for (lane, item) in (0..BATCH).zip(&mut items) {
                let [a, b, c] = triangle(item);
                faces.set(lane, [self.positions[a as usize], self.positions[b as usize], self.positions[c as usize]]);
                (batch[lane], len) = (item, lane + 1);
            }
            if len == 0 {
                return;
            }
            faces.compute::<ANGLES>();
            batch.iter().take(len).enumerate().for_each(|(lane, &item)| visit(item, &faces, lane));
        }
    }

    fn smooth_normals(&self) -> Result<Vec<[f32; 3]>> {
        let mut normals = memory::zeroed::<[f32; 3]>(self.positions.len())?;
        // Each thread owns some vertices and adds to them in the triangles' order, so the sums do
        // not depend on the number of threads.
        let share = normals.len().div_ceil(parallel::threads()).max(parallel::BLOCK / 4);
        parallel::visit(normals.chunks_mut(share).enumerate(), |(number, sums)| {
            let (first, len) = ((number * share) as u32, sums.len() as u32);
            let is_ours = |vertex: u32| vertex.wrapping_sub(first) < len;
            let ours = self.triangles().iter().copied().filter(|&[a, b, c]| is_ours(a) | is_ours(b) | is_ours(c));
            self.each_face::<true, _>(
                ours,
                |triangle| triangle,
                |triangle, faces, lane| {
                    for (corner, vertex) in triangle.into_iter().enumerate() {
                        if let Some(sum) = sums.get_mut(vertex.wrapping_sub(first) as usize) {
                            *sum = (Vec3::from(*sum) + faces.normal(lane) * faces.angle(lane, corner)).to_array();
                        }
                    }
                },
            );
            sums.iter_mut().for_each(|sum| *sum = unit(Vec3::from(*sum)));
        });
        Ok(normals)
    }

    /// Marks the vertices that may lie on a crease. If all triangles at a vertex are within half
    /// the crease angle of its normal, no two can meet more sharply than that angle.
    fn near_creases(&self, normals: &[[f32; 3]], crease: f64) -> Result<Vec<bool>> {
        let least_cosine = libm::cos(crease / 2.0) as f32;
        let suspects = memory::zeroed::<AtomicBool>(normals.len())?;
        parallel::visit(parallel::ranges(self.triangles().len(), parallel::BLOCK / 2), |block: Range<usize>| {
            let triangles = self.triangles()[block].iter().copied();
            self.each_face::<false, _>(
                triangles,
                |triangle| triangle,
                |triangle, faces, lane| {
                    let normal = faces.normal(lane);
                    for vertex in triangle.map(|vertex| vertex as usize) {
                        if normal.dot(normals[vertex].into()) < least_cosine && normal != Vec3::ZERO {
                            suspects[vertex].store(true, Relaxed);
                        }
                    }
                },
            );
        });
        memory::collect(suspects.into_iter().map(AtomicBool::into_inner))
    }

    /// Marks the vertices that are in more than one smoothing group.
    fn between_groups(&self, groups: &[u32]) -> Result<Vec<bool>> {
        let mut first_groups = memory::filled(None, self.positions.len())?;
        let mut suspects = memory::zeroed::<bool>(self.positions.len())?;
        for (triangle, &group) in self.triangles().iter().zip(groups) {
            for vertex in triangle.map(|vertex| vertex as usize) {
                suspects[vertex] |= *first_groups[vertex].get_or_insert(group) != group;
            }
        }
        Ok(suspects)
    }
}
