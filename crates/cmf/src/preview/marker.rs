//! The axis marker in the lower left corner: X red, Y green and Z blue.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::camera::Camera;

const COLORS: [Vec3; 3] = [Vec3::new(0.9, 0.09, 0.07), Vec3::new(0.2, 0.65, 0.08), Vec3::new(0.08, 0.3, 1.0)];
const INK: Vec3 = Vec3::splat(0.008);

/// The strokes of X, Y and Z, each from one point to another, with Y down.
const LETTERS: [&[[f32; 4]]; 3] = [
    &[[-0.8, -1.0, 0.8, 1.0], [0.8, -1.0, -0.8, 1.0]],
    &[[-0.8, -1.0, 0.0, 0.1], [0.8, -1.0, 0.0, 0.1], [0.0, 0.1, 0.0, 1.0]],
    &[[-0.8, -1.0, 0.8, -1.0], [0.8, -1.0, -0.8, 1.0], [-0.8, 1.0, 0.8, 1.0]],
];

/// A line with round ends, in pixels.
struct Stroke {
    from: Vec2,
    to: Vec2,
    radius: f32,
    color: Vec3,
}

pub(super) struct Marker {
    origin: Vec2,
    reach: f32,
    /// From back to front.
    strokes: Vec<Stroke>,
}

impl Marker {
    pub(super) fn new(camera: &Camera, [width, height]: [usize; 2]) -> Self {
        let length = (0.06 * width.min(height) as f32).max(4.0);
        let reach = 1.5 * length;
        let origin = Vec2::new(reach, height as f32 - reach);
        let mut axes = [0, 1, 2].map(|axis| (axis, camera.rotation().col(axis)));
        axes.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
        let mut strokes = Vec::new();
        for (axis, direction) in axes {
            let (tip, color) = (origin + direction.xy() * Vec2::new(length, -length), COLORS[axis]);
            strokes.push(Stroke { from: origin, to: tip, radius: (0.035 * length).max(0.5), color });
            // A smaller letter could not be read.
            if length >= 20.0 {
                strokes.push(Stroke { from: tip, to: tip, radius: 0.25 * length, color });
                let point = |x, y| tip + Vec2::new(x, y) * 0.115 * length;
                strokes.extend(LETTERS[axis].iter().map(|&[x, y, to_x, to_y]| Stroke {
                    from: point(x, y),
                    to: point(to_x, to_y),
                    radius: 0.028 * length,
                    color: INK,
                }));
            }
        }
        Self { origin, reach, strokes }
    }

    /// `color` with the marker drawn over it, at the middle of a pixel.
    #[inline]
    pub(super) fn over(&self, color: Vec3, pixel: Vec2) -> Vec3 {
        if (pixel - self.origin).abs().max_element() > self.reach {
            return color;
        }
        self.strokes.iter().fold(color, |color, stroke| {
            let (line, offset) = (stroke.to - stroke.from, pixel - stroke.from);
            let along = (offset.dot(line) / (line.length_squared() + 1e-6)).clamp(0.0, 1.0);
            color.lerp(stroke.color, (stroke.radius + 0.5 - offset.distance(line * along)).clamp(0.0, 1.0))
        })
    }
}
