//! Triangles for polygons. Readers leave each polygon as a fan, which is right for most; the rest
//! are cut again here, into as many triangles.

use std::ops::Range;

use earcut::Earcut;
use glam::{DVec2, DVec3, Vec3};

use super::sweep;
use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::mesh::{Mesh, Polygons};

/// Clipping ears makes better triangles than a sweep, but its time grows with the square of the corners.
const MOST_TO_CLIP: usize = 1 << 11;
/// Only clipping copes with an outline that crosses itself. One of this size can take it seconds.
const MOST_CROSSED: usize = 1 << 14;

pub(crate) fn mend_fans(mesh: &mut Mesh, polygons: &Polygons) -> Result<()> {
    if polygons.is_empty() {
        return Ok(());
    }
    let moves = parallel::map(parallel::ranges(mesh.triangle_count(), parallel::BLOCK / 2), |triangles| {
        let mut cutter = Cutter::default();
        for fan in polygons.starting_in(triangles) {
            cutter.mend(mesh, fan)?;
        }
        Ok(cutter.moves)
    })?;
    mesh.move_corners(&moves)
}

#[derive(Default)]
struct Cutter {
    /// Each corner that changes, with the corner whose values it takes.
    moves: Vec<(u32, u32)>,
    points: Vec<DVec3>,
    earcut: Earcut<f64>,
    triangles: Vec<u32>,
}

impl Cutter {
    #[inline]
    fn mend(&mut self, mesh: &Mesh, fan: Range<usize>) -> Result<()> {
        let (first, sides) = (3 * fan.start, fan.len() + 2);
        // Where the fan keeps each corner of the polygon.
        let corner = |side: usize| first + if side < 2 { side } else { 3 * side - 4 };
        let point = |side| Vec3::from(mesh.positions.at(corner(side))).as_dvec3();
        let start = point(0);
        if sides == 4 {
            // A quad is cut along the diagonal whose two halves face the same way.
            let [b, c, d] = [1, 2, 3].map(|side| point(side) - start);
            if b.cross(c).dot(c.cross(d)) > 0.0 || (c - b).cross(d - b).dot(b.cross(d)) <= 0.0 {
                return Ok(());
            }
            self.triangles.clear();
            self.triangles.extend([0, 1, 3, 1, 2, 3]);
        } else {
            self.points.clear();
            memory::reserve(&mut self.points, sides)?;
            self.points.extend((0..sides).map(|side| point(side) - start));
            if !self.cut(start)? {
                return Ok(());
            }
        }
        memory::reserve(&mut self.moves, self.triangles.len())?;
        self.moves.extend((first as u32..).zip(self.triangles.iter().map(|&side| corner(side as usize) as u32)));
        Ok(())
    }

    /// Cuts the points, which count from `start`, into triangles, or returns false if their fan will do.
    fn cut(&mut self, start: DVec3) -> Result<bool> {
        let points = &self.points;
        let fan = || points[1..].windows(2).map(|edge| edge[0].cross(edge[1]));
        let Some(normal) = fan().sum::<DVec3>().try_normalize() else { return Ok(false) };
        if fan().all(|triangle| triangle.dot(normal) > 0.0) {
            return Ok(false);
        }
        let sides = points.len();
        match if sides > MOST_TO_CLIP { sweep::triangulate(&flattened(points, normal)?)? } else { None } {
            Some(triangles) => self.triangles = triangles.into_flattened(),
            None if sides > MOST_CROSSED => {
                return Err(Error::limit(format!(
                    "the face that starts at {} crosses itself and has {sides} corners, where such a face may have \
                     {MOST_CROSSED}; untangle or split it",
                    start.as_vec3()
                )));
            }
            None => {
                let (u, v) = normal.any_orthonormal_pair();
                if sides > 1000 {
                    memory::ensure_room(256 * sides)?;
                }
                self.earcut.earcut(points.iter().map(|point| [point.dot(u), point.dot(v)]), &[], &mut self.triangles);
            }
        }
        // A triangle's corners in the polygon's own order wind as the polygon does.
        self.triangles.as_chunks_mut::<3>().0.iter_mut().for_each(|triangle| triangle.sort_unstable());
        self.restore_dropped_corners()?;
        Ok(true)
    }

    /// Cutting leaves out corners that are in line with their neighbours. A triangle with no area
    /// for each keeps the count at `n - 2` and the outline closed.
    fn restore_dropped_corners(&mut self) -> Result<()> {
        let sides = self.points.len();
        let wanted = 3 * (sides - 2);
        if self.triangles.len() < wanted {
            let mut used = memory::zeroed::<bool>(sides)?;
            self.triangles.iter().for_each(|&side| used[side as usize] = true);
            let start = used.iter().position(|&used| used).unwrap_or(0);
            let mut anchor = start;
            for side in (start + 1..start + sides).map(|side| side % sides) {
                if used[side] {
                    anchor = side;
                } else {
                    memory::extend(&mut self.triangles, &[anchor, side, (side + 1) % sides].map(|side| side as u32))?;
                }
            }
        }
        memory::pad(&mut self.triangles, wanted, 0)?;
        self.triangles.truncate(wanted);
        Ok(())
    }
}

/// The points as seen along the axis nearest to `normal`, which keeps those that are in line so.
fn flattened(points: &[DVec3], normal: DVec3) -> Result<Vec<DVec2>> {
    let axis = normal.abs().max_position();
    let [u, v] = if normal[axis] > 0.0 { [1, 2] } else { [2, 1] }.map(|next| (axis + next) % 3);
    memory::collect(points.iter().map(|point| DVec2::new(point[u], point[v])))
}
