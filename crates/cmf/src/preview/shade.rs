//! The colour of a point on a triangle, in linear light.

use cmf_runtime::{ImageSlot, Material};
use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::PreviewMode;
use super::camera::Camera;
use super::raster::{Canvas, weights};
use super::surfaces::Surfaces;
use super::texture::Patch;
use crate::mesh::{Attribute, Mesh};

const BACK_FACE: Vec3 = Vec3::new(1.0, 0.02, 0.25);
const CLAY: Paint = Paint { color: Vec3::new(0.52, 0.47, 0.41), metallic: 0.0, roughness: 0.55 };
const INK: Vec3 = Vec3::new(0.01, 0.03, 0.08);

/// A warm key light, a cool fill and a rim from behind: each one's direction in the view, and colour.
const LIGHTS: [(Vec3, Vec3); 3] = [
    (Vec3::new(-0.48, 0.64, 0.6), Vec3::new(1.05, 0.97, 0.86)),
    (Vec3::new(0.8, 0.0, 0.6), Vec3::new(0.14, 0.18, 0.26)),
    (Vec3::new(0.64, 0.48, -0.6), Vec3::new(0.5, 0.6, 0.75)),
];
const SKY: Vec3 = Vec3::new(0.30, 0.33, 0.39);
const GROUND: Vec3 = Vec3::new(0.08, 0.07, 0.07);

#[derive(Clone, Copy)]
struct Paint {
    color: Vec3,
    metallic: f32,
    roughness: f32,
}

pub(super) struct Shader<'a> {
    mesh: &'a Mesh,
    surfaces: &'a Surfaces<'a>,
    canvas: &'a Canvas,
    camera: &'a Camera,
    mode: PreviewMode,
    rotation: Mat3,
    /// For each light, the normal that mirrors it into the eye.
    halfways: [Vec3; 3],
    /// Half the width of a wire, in samples.
    wire: f32,
}

/// What the samples of one triangle share.
pub(super) struct Face<'a> {
    pub(super) triangle: usize,
    corners: [Vec3; 3],
    /// Its back shows, and its material has only a front.
    pub(super) is_wrong_side: bool,
    enlargements: Vec3,
    /// The corners' normals in the view, as columns.
    normals: Mat3,
    paint: Paint,
    finish: Option<Finish<'a>>,
}

/// What a material has besides its [`Paint`].
struct Finish<'a> {
    is_unlit: bool,
    color_image: Option<Patch<'a>>,
    emission: Vec3,
    emission_image: Option<Patch<'a>>,
}

pub(super) struct Point {
    /// Twice the area between the point and the edge opposite each corner.
    areas: Vec3,
    weights: Vec3,
    /// In the view.
    pub(super) normal: Vec3,
}

impl Face<'_> {
    #[inline]
    pub(super) fn at(&self, sample: Vec2) -> Point {
        let (areas, weights) = weights(self.corners, self.enlargements, sample);
        Point { areas, weights, normal: (self.normals * weights).normalize_or(Vec3::Z) }
    }

    /// From a point to the nearest edge, in samples.
    fn distance_to_edge(&self, point: &Point) -> f32 {
        let [a, b, c] = self.corners.map(Vec3::xy);
        (point.areas / Vec3::new(b.distance(c), c.distance(a), a.distance(b))).min_element()
    }
}

impl<'a> Shader<'a> {
    pub(super) fn new(
        surfaces: &'a Surfaces,
        canvas: &'a Canvas,
        camera: &'a Camera,
        mode: PreviewMode,
        samples: usize,
    ) -> Self {
        let halfways = LIGHTS.map(|(direction, _)| (direction + Vec3::Z).normalize());
        let (mesh, rotation, wire) = (surfaces.mesh, camera.rotation(), 0.45 * samples as f32);
        Self { mesh, surfaces, canvas, camera, mode, rotation, halfways, wire }
    }

    pub(super) fn face(&self, triangle: usize) -> Face<'a> {
        let corners @ [a, b, c] = self.canvas.corners(triangle);
        // Negative from the front, because Y points down.
        let area = (b - a).xy().perp_dot((c - a).xy());
        let given = self.mesh.normals().map(|normals| Mat3::from_cols_array_2d(&normals.triangle(triangle)));
        // A format that must have normals holds zeros in place of those left out.
        let normals = given.filter(|&normals| normals != Mat3::ZERO).map(|normals| self.rotation * normals);
        let normals = normals.unwrap_or_else(|| {
            let [a, b, c] = corners.map(|corner| self.camera.unproject(corner));
            let flat = (b - a).cross(c - a).normalize_or_zero();
            Mat3::from_cols(flat, flat, flat)
        });
        let enlargements = Vec3::from(corners.map(|corner| self.camera.enlargement(corner)));
        let normals = if area > 0.0 { -normals } else { normals };
        let part = self.surfaces.part(triangle);
        let number = self.mesh.parts[part].material;
        let material = number.map(|number| &self.mesh.materials[number]);
        let is_wrong_side = area > 0.0 && !material.is_some_and(|material| material.double_sided);
        let is_plain = |material: &Material| {
            !material.unlit && material.emissive == [0.0; 3] && !material.has_image(ImageSlot::BaseColor)
        };
        let finish = match number {
            Some(number) if self.mode == PreviewMode::Shaded && !is_plain(&self.mesh.materials[number]) => {
                Some(self.finish(number, triangle, corners))
            }
            _ => None,
        };
        Face { triangle, corners, is_wrong_side, enlargements, normals, paint: self.paint(part, material), finish }
    }

    fn finish(&self, number: usize, triangle: usize, corners: [Vec3; 3]) -> Finish<'a> {
        let material = &self.mesh.materials[number];
        Finish {
            is_unlit: material.unlit,
            color_image: self.surfaces.patch(number, ImageSlot::BaseColor, triangle, Some(corners)),
            emission: Vec3::from(material.emissive) * material.emissive_strength,
            emission_image: self.surfaces.patch(number, ImageSlot::Emissive, triangle, Some(corners)),
        }
    }

    fn paint(&self, part: usize, material: Option<&Material>) -> Paint {
        match (self.mode, material) {
            (PreviewMode::Parts, _) => Paint { color: hue(part), ..CLAY },
            (PreviewMode::Shaded, Some(material)) if material.unlit => {
                Paint { color: Vec4::from(material.base_color).xyz().clamp(Vec3::ZERO, Vec3::ONE), ..CLAY }
            }
            (PreviewMode::Shaded, Some(material)) => {
                // With an image, the factors only scale it, and at 1 they would make a white mirror.
                let has_image = material.has_image(ImageSlot::Metallic);
                Paint {
                    color: Vec4::from(material.base_color).xyz().clamp(Vec3::splat(0.02), Vec3::splat(0.8)),
                    metallic: if has_image { 0.0 } else { material.metallic.clamp(0.0, 1.0) },
                    roughness: material.roughness.clamp(0.2, 1.0),
                }
            }
            (PreviewMode::Shaded, None) if self.mesh.colors.is_some() => Paint { color: Vec3::splat(0.8), ..CLAY },
            _ => CLAY,
        }
    }

    /// `openness` is how much of the sky the point sees, from 0 to 1.
    #[inline]
    pub(super) fn color(&self, face: &Face, point: &Point, openness: f32) -> Vec3 {
        let color = match (self.mode, self.mesh.colors(), self.mesh.uvs()) {
            _ if face.is_wrong_side => BACK_FACE,
            (PreviewMode::Normals, ..) => {
                let color = self.rotation.transpose_mul_vec3(point.normal) * 0.5 + 0.5;
                return color * color;
            }
            (PreviewMode::Shaded, Some(colors), _) => {
                face.paint.color * Vec4::from(blend(colors, face, point)).xyz().clamp(Vec3::ZERO, Vec3::ONE)
            }
            (PreviewMode::Uv, _, Some(uvs)) => chequer(blend(uvs, face, point).into()),
            _ => face.paint.color,
        };
        // A back face is partly unlit, so that it shows in the darkest corner.
        let lit = if face.is_wrong_side {
            self.light(Paint { color, ..CLAY }, point.normal, openness).lerp(color, 0.3)
        } else if let Some(finish) = &face.finish {
            self.finished(Paint { color, ..face.paint }, finish, point, openness)
        } else {
            self.light(Paint { color, ..face.paint }, point.normal, openness)
        };
        if self.mode == PreviewMode::Wire && face.distance_to_edge(point) < self.wire {
            lit.lerp(INK, 0.85)
        } else {
            lit
        }
    }

    /// Out of line, so that plain materials pay nothing for it.
    #[inline(never)]
    fn finished(&self, paint: Paint, finish: &Finish, point: &Point, openness: f32) -> Vec3 {
        let times = |factor: Vec3, image: &Option<Patch>| {
            image.as_ref().map_or(factor, |image| factor * image.at(point.weights).xyz())
        };
        let color = times(paint.color, &finish.color_image);
        if finish.is_unlit {
            return color;
        }
        let lit = self.light(Paint { color, ..paint }, point.normal, openness);
        // Clipping each sample keeps the edges of a bright lamp smooth.
        (lit + times(finish.emission, &finish.emission_image)).clamp(Vec3::ZERO, Vec3::ONE)
    }

    #[inline]
    fn light(&self, paint: Paint, normal: Vec3, openness: f32) -> Vec3 {
        let gloss = Vec3::splat(0.05).lerp(paint.color, paint.metallic);
        let matte = paint.color * (1.0 - 0.7 * paint.metallic);
        let spread = square(square(paint.roughness));
        let surroundings = |up: f32| GROUND.lerp(SKY, 0.5 + 0.5 * up);
        let grazing = square(square(1.0 - normal.z.abs())) * (1.0 - paint.roughness);
        let mirrored = surroundings(2.0 * normal.z * normal.y) * (gloss + grazing);
        let mut sum = (matte * surroundings(normal.y) + mirrored) * openness;
        for ((direction, color), halfway) in LIGHTS.into_iter().zip(self.halfways) {
            // The GGX distribution.
            let highlight = 0.25 * spread / square(square(normal.dot(halfway)) * (spread - 1.0) + 1.0);
            sum += color * (matte + gloss * highlight) * (normal.dot(direction).max(0.0) * (0.3 + 0.7 * openness));
        }
        // Bright light rolls off instead of clipping.
        sum * 1.15 / (sum * sum * 0.7 + 1.0).map(f32::sqrt).max(sum * 1.15)
    }
}

fn square(x: f32) -> f32 {
    x * x
}

#[inline]
fn blend<const N: usize>(attribute: &Attribute<[f32; N]>, face: &Face, point: &Point) -> [f32; N] {
    let [a, b, c] = attribute.triangle(face.triangle);
    std::array::from_fn(|part| Vec3::new(a[part], b[part], c[part]).dot(point.weights))
}

/// Sixteen squares to a unit.
fn chequer(uv: Vec2) -> Vec3 {
    let square = ((uv - uv.floor()) * 16.0).floor();
    let [u, v] = ((square + 0.5) / 16.0).to_array();
    let tint = Vec3::new(u, 0.45 + 0.5 * v, 1.0 - u);
    let tint = tint * tint * 0.75 + 0.03;
    if (square.element_sum() as u32).is_multiple_of(2) { tint.lerp(Vec3::splat(0.8), 0.6) } else { tint * 0.6 }
}

/// Colours a golden angle apart, from orange through green to violet, so that none is a back face's.
fn hue(part: usize) -> Vec3 {
    let turn = 0.06 + 0.68 * ((part as u32).wrapping_mul(40_503).wrapping_add(47_000) as u16 as f32 / 65_536.0);
    let channel = |offset: f32| (((turn + offset).fract() * 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0);
    let pure = Vec3::new(channel(0.0), channel(2.0 / 3.0), channel(1.0 / 3.0));
    pure * pure * 0.65 + 0.07
}
