//! Several normals for a vertex on a hard edge: one for each smooth fan of triangles around it.

use glam::Vec3;

use super::surface::{Surface, unit};
use crate::base::error::Result;
use crate::base::{memory, parallel};

/// Which triangles at a vertex share a normal.
#[derive(Clone, Copy)]
pub(super) enum Rule<'a> {
    /// All.
    Smooth,
    /// Those joined by edges that bend by no more than this many radians.
    Crease(f64),
    /// Those with the same number here.
    Groups(&'a [u32]),
}

/// Splits the `suspects` that need it. A vertex's first fan keeps its place in `normals`, and the
/// others go at the end. Returns each corner's normal, unless that is still its vertex.
pub(super) fn split(
    surface: &Surface,
    suspects: &[bool],
    rule: Rule,
    normals: &mut Vec<[f32; 3]>,
) -> Result<Option<Vec<u32>>> {
    if !suspects.contains(&true) {
        return Ok(None);
    }
    let corners = corners_by_vertex(&surface.indices, suspects)?;
    let vertex_of = |corner: &u32| surface.indices[*corner as usize];
    // Blocks end where a vertex does.
    let boundary = |at: usize| match at.checked_sub(1).map(|last| vertex_of(&corners[last])) {
        Some(vertex) => at + corners[at..].partition_point(|corner| vertex_of(corner) == vertex),
        None => 0,
    };
    let mut indices = Vec::new();
    let produce = |fans: &mut Fans, block: std::ops::Range<usize>| {
        fans.find(surface, &corners[boundary(block.start)..boundary(block.end)], rule)
    };
    parallel::ordered(parallel::ranges(corners.len(), parallel::BLOCK / 4), produce, |fans| {
        fans.firsts.iter().for_each(|&(vertex, normal)| normals[vertex as usize] = normal);
        if indices.is_empty() && !fans.moved.is_empty() {
            indices = parallel::tabulate(surface.indices.len(), |corner| surface.indices[corner])?;
        }
        fans.moved.iter().for_each(|&(corner, extra)| indices[corner as usize] = normals.len() as u32 + extra);
        memory::extend(normals, &fans.extras)
    })?;
    Ok(Some(indices).filter(|indices| !indices.is_empty()))
}

/// The corners at suspect vertices, sorted by vertex.
pub(crate) fn corners_by_vertex(indices: &[u32], suspects: &[bool]) -> Result<Vec<u32>> {
    let found = parallel::map(parallel::ranges(indices.len(), 4 * parallel::BLOCK), |block| {
        let mut found = Vec::new();
        for corner in block.filter(|&corner| suspects[indices[corner] as usize]) {
            memory::push(&mut found, corner as u32)?;
        }
        Ok(found)
    })?;
    let mut next = memory::zeroed::<u32>(suspects.len())?;
    found.iter().flatten().for_each(|&corner| next[indices[corner as usize] as usize] += 1);
    let total = next.iter_mut().fold(0, |start, next| start + std::mem::replace(next, start));
    let mut sorted = memory::zeroed(total as usize)?;
    for corner in found.into_iter().flatten() {
        let next = &mut next[indices[corner as usize] as usize];
        sorted[*next as usize] = corner;
        *next += 1;
    }
    Ok(sorted)
}

/// A triangle at one of its vertices.
#[derive(Clone, Copy)]
struct Wedge {
    corner: u32,
    vertex: u32,
    normal: Vec3,
    angle: f32,
}

/// The fans of some vertices.
#[derive(Default)]
struct Fans {
    /// Each vertex with the normal of its first fan.
    firsts: Vec<(u32, [f32; 3])>,
    /// The normals of the other fans.
    extras: Vec<[f32; 3]>,
    /// Each corner of those, with its place in `extras`.
    moved: Vec<(u32, u32)>,
    wedges: Vec<Wedge>,
    /// For each wedge of one vertex: itself or an earlier wedge of its fan, and its fan's sum and place.
    leaders: Vec<u32>,
    sums: Vec<(Vec3, Option<u32>)>,
    /// What wedges must have in common to be joined, above each wedge's number.
    links: Vec<u64>,
}

impl Fans {
    fn find(&mut self, surface: &Surface, corners: &[u32], rule: Rule) -> Result<()> {
        let mut wedges = std::mem::take(&mut self.wedges);
        wedges.clear();
        self.firsts.clear();
        self.extras.clear();
        self.moved.clear();
        memory::reserve(&mut wedges, corners.len())?;
        if corners.len() > parallel::BLOCK {
            memory::ensure_room(128 * corners.len())?;
        }
        let triangle = |corner: u32| surface.triangles()[corner as usize / 3];
        surface.each_face::<true, _>(corners.iter().copied(), triangle, |corner, faces, lane| {
            let (vertex, angle) = (surface.indices[corner as usize], faces.angle(lane, corner as usize % 3));
            wedges.push(Wedge { corner, vertex, normal: faces.normal(lane), angle });
        });
        // The slack keeps an edge at exactly the crease angle smooth, whichever way it rounds.
        let least_cosine = if let Rule::Crease(angle) = rule { libm::cos(angle) as f32 - 1e-5 } else { -2.0 };
        for around in wedges.chunk_by(|a, b| a.vertex == b.vertex) {
            self.links.clear();
            for (number, wedge) in (0..).zip(around).filter(|(_, wedge)| wedge.normal != Vec3::ZERO) {
                let link = |key: u32| u64::from(key) << 32 | number;
                match rule {
                    Rule::Groups(groups) => self.links.push(link(groups[wedge.corner as usize / 3])),
                    // The far ends of its two edges.
                    _ => self
                        .links
                        .extend([1, 2].map(|turn| link(triangle(wedge.corner)[(wedge.corner as usize + turn) % 3]))),
                }
            }
            self.join(around, least_cosine);
            self.collect(around);
        }
        self.wedges = wedges;
        Ok(())
    }

    /// Joins the wedges that share a link and lie flat enough.
    fn join(&mut self, around: &[Wedge], least_cosine: f32) {
        /// An edge with more triangles than this joins only near ones, to bound the work.
        const REACH: usize = 8;
        self.leaders.clear();
        self.leaders.extend(0..around.len() as u32);
        self.links.sort_unstable();
        for (at, &link) in self.links.iter().enumerate() {
            for &other in self.links[at + 1..].iter().take(REACH).take_while(|&&other| other >> 32 == link >> 32) {
                let (a, b) = (link as u32, other as u32);
                if around[a as usize].normal.dot(around[b as usize].normal) >= least_cosine {
                    let (a, b) = (leader(&mut self.leaders, a), leader(&mut self.leaders, b));
                    self.leaders[a.max(b) as usize] = a.min(b);
                }
            }
        }
    }

    fn collect(&mut self, around: &[Wedge]) {
        self.sums.clear();
        self.sums.resize(around.len(), (Vec3::ZERO, None));
        for (number, wedge) in (0..).zip(around) {
            self.sums[leader(&mut self.leaders, number) as usize].0 += wedge.normal * wedge.angle;
        }
        // Triangles with no area stay with the first fan.
        let mut solid = (0..).zip(around).filter(|(_, wedge)| wedge.normal != Vec3::ZERO).peekable();
        let Some(&(first, wedge)) = solid.peek() else { return };
        self.firsts.push((wedge.vertex, unit(self.sums[first as usize].0)));
        for (number, wedge) in solid {
            let fan = leader(&mut self.leaders, number);
            if fan != first {
                let (sum, place) = &mut self.sums[fan as usize];
                let place = *place.get_or_insert_with(|| {
                    self.extras.push(unit(*sum));
                    self.extras.len() as u32 - 1
                });
                self.moved.push((wedge.corner, place));
            }
        }
    }
}

/// The first wedge of a wedge's fan. Halves the path on the way.
pub(crate) fn leader(leaders: &mut [u32], mut wedge: u32) -> u32 {
    while leaders[wedge as usize] != wedge {
        leaders[wedge as usize] = leaders[leaders[wedge as usize] as usize];
        wedge = leaders[wedge as usize];
    }
    wedge
}
