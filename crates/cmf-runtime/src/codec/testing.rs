//! What the tests of the stages share.

use super::Effort;
use super::entropy::{Reader, Writer};
use super::traversal::{Surface, Walk, explore};
use crate::base::error::{ErrorKind, Result};

pub(super) const EFFORT: Effort = Effort(3);

/// The same numbers on every run.
pub(super) struct Random(pub(super) u64);

impl Random {
    pub(super) fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        self.0 ^= self.0 >> 29;
        (self.0 >> 32) as u32
    }

    pub(super) fn below(&mut self, end: u32) -> u32 {
        self.word() % end
    }
}

pub(super) fn written(write: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut bits = Writer::default();
    write(&mut bits);
    bits.finish()
}

/// What `read` makes of `bytes`. It must take them all, and be refused wherever they are cut.
#[track_caller]
pub(super) fn read_whole<T>(bytes: &[u8], read: impl Fn(&mut Reader) -> Result<T>) -> T {
    for len in 0..bytes.len() {
        let mut bits = Reader::new(&bytes[..len]);
        assert_refused(read(&mut bits).and_then(|_| bits.rest()));
    }
    let mut bits = Reader::new(bytes);
    let value = read(&mut bits).unwrap();
    assert_eq!(bits.rest().unwrap(), []);
    value
}

#[track_caller]
pub(super) fn assert_refused<T>(result: Result<T>) {
    assert_eq!(result.err().map(|error| error.kind()), Some(ErrorKind::Invalid));
}

/// The triangles of `side` by `side` quads, whose corners have the points that `point` numbers.
pub(super) fn quads(side: u32, point: impl Fn(u32, u32) -> u32) -> Vec<[u32; 3]> {
    let halves = [[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]];
    let quad = |at: u32| halves.map(|half| half.map(|(x, y)| point(at / side + x, at % side + y)));
    (0..side * side).flat_map(quad).collect()
}

pub(super) fn torus(side: u32) -> Vec<[u32; 3]> {
    quads(side, |x, y| x % side * side + y % side)
}

/// The walk over one run of triangles, its surface, and the given corner for each of the surface's.
pub(super) fn walked(triangles: &[[u32; 3]]) -> (Walk, Surface, Vec<u32>) {
    let points = triangles.as_flattened();
    let (count, run) = (*points.iter().max().unwrap() as usize + 1, 0..triangles.len());
    let (walk, order) = explore(points, count, points, &[run]).unwrap();
    let surface = walk.replay::<true>(triangles.len()).unwrap();
    (walk, surface, order)
}
