//! What each triangle wears: its part, its material, its images and its alpha.

use cmf_runtime::{AlphaMode, ImageSlot, Material};
use glam::{Vec2, Vec3};

use super::camera::Camera;
use super::raster::weights;
use super::texture::Patch;
use super::textures::Textures;
use crate::base::error::Result;
use crate::base::memory;
use crate::mesh::Mesh;

pub(super) struct Surfaces<'a> {
    pub(super) mesh: &'a Mesh,
    textures: &'a Textures,
    /// Where each run of triangles starts, and its part, in order.
    runs: Vec<(usize, usize)>,
    /// For each material, whether its alpha has an effect. Empty if none has.
    has_alpha: Vec<bool>,
}

/// How much a triangle hides of what is behind it.
pub(super) struct Alpha<'a> {
    corners: [Vec3; 3],
    enlargements: Vec3,
    /// The material's, times that of each corner's colour.
    factors: Vec3,
    image: Option<Patch<'a>>,
    cutoff: Option<f32>,
}

impl Alpha<'_> {
    pub(super) fn at(&self, sample: Vec2) -> f32 {
        let (_, weights) = weights(self.corners, self.enlargements, sample);
        // Equal corners give just their value, which may be just the cutoff.
        let factor = self.factors.x + (self.factors - self.factors.x).dot(weights);
        let alpha = factor * self.image.as_ref().map_or(1.0, |image| image.at(weights).w);
        self.cutoff.map_or(alpha, |cutoff| f32::from(alpha >= cutoff))
    }
}

impl<'a> Surfaces<'a> {
    /// With no `heeds_alpha`, everything is opaque.
    pub(super) fn new(mesh: &'a Mesh, textures: &'a Textures, heeds_alpha: bool) -> Result<Self> {
        let mut runs = Vec::new();
        for (number, part) in mesh.parts.iter().enumerate() {
            part.ranges.iter().try_for_each(|range| memory::push(&mut runs, (range.start, number)))?;
        }
        runs.sort_unstable();
        let mut has_alpha = memory::collect(mesh.materials.iter().enumerate().map(|(number, material)| {
            let varies = mesh.colors.is_some()
                || textures.get(number, material, alpha_slot(material)).is_some_and(|texture| !texture.is_opaque);
            match material.alpha_mode {
                AlphaMode::Opaque => false,
                AlphaMode::Mask => varies || material.base_color[3] < material.alpha_cutoff,
                AlphaMode::Blend => varies || material.base_color[3] < 1.0,
            }
        }))?;
        if !heeds_alpha || !has_alpha.contains(&true) {
            has_alpha.clear();
        }
        Ok(Self { mesh, textures, runs, has_alpha })
    }

    #[inline]
    pub(super) fn part(&self, triangle: usize) -> usize {
        self.runs[self.runs.partition_point(|&(start, _)| start <= triangle) - 1].1
    }

    /// The triangles that may let some light through, and stop some.
    pub(super) fn blended(&self) -> impl Iterator<Item = usize> {
        let blends = |number: usize| {
            self.has_alpha.get(number) == Some(&true) && self.mesh.materials[number].alpha_mode == AlphaMode::Blend
        };
        let parts = self.mesh.parts.iter().filter(move |part| part.material.is_some_and(blends));
        parts.flat_map(|part| part.ranges.iter().cloned().flatten())
    }

    /// The image in a slot of the material with this `number`, on a triangle. With no `corners` it is unblurred.
    #[inline]
    pub(super) fn patch(
        &self,
        number: usize,
        slot: ImageSlot,
        triangle: usize,
        corners: Option<[Vec3; 3]>,
    ) -> Option<Patch<'a>> {
        let material = &self.mesh.materials[number];
        let (texture, usage) = (self.textures.get(number, material, slot)?, &material.images[slot]);
        let (first, second) = (self.mesh.uvs(), self.mesh.second_uvs());
        let uvs = if usage.uv_set == 1 { second.or(first) } else { first.or(second) }?;
        Some(texture.patch(usage, uvs.triangle(triangle), corners))
    }

    /// `None` if the triangle is opaque. With no `camera`, the view is flat and images are unblurred.
    #[inline]
    pub(super) fn alpha(&self, triangle: usize, corners: [Vec3; 3], camera: Option<&Camera>) -> Option<Alpha<'a>> {
        if self.has_alpha.is_empty() {
            return None;
        }
        let number = self.mesh.parts[self.part(triangle)].material.filter(|&number| self.has_alpha[number])?;
        let material = &self.mesh.materials[number];
        let of_corners = self.mesh.colors().map_or([1.0; 3], |colors| colors.triangle(triangle).map(|color| color[3]));
        Some(Alpha {
            corners,
            enlargements: camera.map_or(Vec3::ONE, |camera| corners.map(|corner| camera.enlargement(corner)).into()),
            factors: Vec3::from(of_corners) * material.base_color[3],
            image: self.patch(number, alpha_slot(material), triangle, camera.map(|_| corners)),
            cutoff: (material.alpha_mode == AlphaMode::Mask).then_some(material.alpha_cutoff),
        })
    }
}

fn alpha_slot(material: &Material) -> ImageSlot {
    if material.has_image(ImageSlot::Opacity) { ImageSlot::Opacity } else { ImageSlot::BaseColor }
}
