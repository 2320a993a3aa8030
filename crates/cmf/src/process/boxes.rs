//! Finding the boxes that touch another.

use glam::Vec3;

use crate::base::error::Result;
use crate::base::memory;
use crate::mesh::Bounds;

/// A box, and the number of what it stands for.
pub(crate) struct Probe {
    pub(crate) reach: Bounds,
    pub(crate) number: u32,
}

/// A balanced tree of boxes: node `n` has the children `2n` and `2n + 1`, and the leaves are the probes.
pub(crate) struct Tree {
    boxes: Vec<Bounds>,
    probes: Vec<Probe>,
}

impl Tree {
    pub(crate) fn new(mut probes: Vec<Probe>) -> Result<Self> {
        let leaves = probes.len().next_power_of_two();
        let mut boxes = memory::filled(Bounds::EMPTY, 2 * leaves)?;
        Self::arrange(&mut probes, 1, leaves, &mut boxes);
        Ok(Self { boxes, probes })
    }

    fn arrange(probes: &mut [Probe], node: usize, leaves: usize, boxes: &mut [Bounds]) {
        boxes[node] = probes.iter().fold(Bounds::EMPTY, |all, probe| all.union(probe.reach));
        if leaves == 1 || probes.is_empty() {
            return;
        }
        let (axis, half) = ((Vec3::from(boxes[node].max) - Vec3::from(boxes[node].min)).max_position(), leaves / 2);
        if half < probes.len() {
            probes.select_nth_unstable_by(half, |a, b| {
                a.reach.min[axis].total_cmp(&b.reach.min[axis]).then(a.number.cmp(&b.number))
            });
        }
        let (low, high) = probes.split_at_mut(half.min(probes.len()));
        Self::arrange(low, 2 * node, half, boxes);
        Self::arrange(high, 2 * node + 1, half, boxes);
    }

    /// The probes that reach into `bounds`, for as long as there are `steps` left.
    #[inline]
    pub(crate) fn near(&self, bounds: &Bounds, steps: &mut usize) -> impl Iterator<Item = &Probe> {
        let (mut node, leaves) = (1, self.boxes.len() / 2);
        std::iter::from_fn(move || {
            while node != 0 && *steps > 0 {
                let (at, Bounds { min, max }) = (node, self.boxes[node]);
                let meets = (0..3)
                    .fold(true, |all, axis| all & (min[axis] <= bounds.max[axis]) & (bounds.min[axis] <= max[axis]));
                *steps -= 1;
                // Down to the first child, or else up to the next sibling, of which the root has none.
                node = if meets && at < leaves {
                    2 * at
                } else {
                    (at >> at.trailing_ones()) + usize::from(!(at + 1).is_power_of_two())
                };
                if meets && at >= leaves {
                    return self.probes.get(at - leaves);
                }
            }
            None
        })
    }
}
