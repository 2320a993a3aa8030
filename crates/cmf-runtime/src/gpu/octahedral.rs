//! Directions as two numbers: a point on the octahedron, whose lower half is folded over the upper
//! (Cigolle and others, 2014).

use glam::Vec3;

/// Two coordinates from -1 to 1. A zero vector gives +Z.
#[inline]
pub fn encode([x, y, z]: [f32; 3]) -> [f32; 2] {
    let sum = x.abs() + y.abs() + z.abs();
    if sum == 0.0 {
        return [0.0; 2];
    }
    let flat = [x / sum, y / sum];
    if z < 0.0 { fold(flat) } else { flat }
}

/// The unit vector.
#[inline]
pub fn decode(flat: [f32; 2]) -> [f32; 3] {
    let z = 1.0 - flat[0].abs() - flat[1].abs();
    let [x, y] = if z < 0.0 { fold(flat) } else { flat };
    Vec3::new(x, y, z).normalize_or(Vec3::Z).to_array()
}

#[inline]
fn fold([x, y]: [f32; 2]) -> [f32; 2] {
    let sign = |value: f32| if value < 0.0 { -1.0 } else { 1.0 };
    [(1.0 - y.abs()) * sign(x), (1.0 - x.abs()) * sign(y)]
}
