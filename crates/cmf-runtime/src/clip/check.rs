//! The rules that a clip's keys keep, whether they come from a file or go to one.

use super::keys::Keys;
use crate::base::error::Result;
use crate::base::limits::check_fixed;
use crate::base::rules::{NOT_FINITE, are_finite, keep};
use crate::pose::{Rest, motion_of};
use crate::scene::rows::{Rows, Slide};
use crate::scene::{Interpolation, MOST_KEYS, Motion};

fn rules_of_times(times: &[f32], duration: f32) -> [(bool, &'static str); 3] {
    [
        (are_finite(times), "a key's time is not a finite number"),
        (times.is_sorted(), "the times of its keys fall"),
        (times.last().is_none_or(|&last| last <= duration), "it has a key after the clip's end"),
    ]
}

impl Keys<'_> {
    pub(crate) fn check(&self, rest: &Rest, duration: f32) -> Result<()> {
        let mut end = 0;
        for track in &*self.tracks {
            check_fixed(track.key_count as usize, MOST_KEYS, "keys in a track")?;
            let what = || format!("a track of node {}", track.node);
            let motion = Motion::ALL.get(track.motion as usize);
            let (times, values) = (self.times.get(track.times()), self.values.get(track.values()));
            let rules = [
                ((track.node as usize) < rest.node_count(), "the node does not exist"),
                (motion.is_some() && (track.interpolation as usize) < Interpolation::ALL.len(), "its kind is unknown"),
                (times.is_some_and(|times| !times.is_empty()), "it has no keys"),
                (values.is_some() && track.values().start == end, "it does not have a value for each key"),
            ];
            keep(rules, what)?;
            let width = motion.map_or(0, |&motion| rest.slots(track.node, motion).len());
            let rules = [
                (width > 0, "it has weights, and the node has no morph targets"),
                (width == track.width as usize, "its values have too many or too few floats for the node"),
                (are_finite(values.unwrap_or_default()), NOT_FINITE),
            ];
            keep(rules, what)?;
            keep(rules_of_times(times.unwrap_or_default(), duration), what)?;
            end = track.values().end;
        }
        let is_in_order = self.tracks.is_sorted_by(|a, b| (a.node, a.motion) < (b.node, b.motion));
        let rules = [
            (is_in_order, "two change the same thing, or they are out of order"),
            (end == self.values.len(), "they have values left over"),
            (self.held.times.len() <= 1, "what they hold has more than one row"),
        ];
        keep(rules, || "its tracks")?;
        [&self.held, &self.moving].into_iter().try_for_each(|rows| check_rows(rows, rest, duration))
    }
}

fn check_rows(rows: &Rows, rest: &Rest, duration: f32) -> Result<()> {
    let (count, what) = (rows.times.len(), || "its quantised keys");
    check_fixed(count, MOST_KEYS, "keys in a clip")?;
    let exists = |&Slide { node, part, .. }: &Slide| {
        rest.slot(node, part).is_some() && motion_of(part as usize).0 != Motion::Rotation
    };
    let lens = [rows.cells.len(), rows.coarseness.len(), rows.fineness.len()];
    let is_whole = lens == [rows.cell_count(count), rows.width(), count] && (count == 0) == (rows.width() == 0);
    let rules = [
        (is_whole, "they are not whole rows"),
        (rows.turns.iter().all(|&node| (node as usize) < rest.node_count()), "a node does not exist"),
        (rows.slides.iter().all(exists), "a node or a morph target does not exist"),
        (rows.slides.iter().all(|slide| slide.unit.is_finite()), "a unit is not a finite number"),
        (rows.turns.is_sorted_by(|a, b| a < b), "their nodes are out of order"),
        (rows.slides.is_sorted_by(|a, b| (a.node, a.part) < (b.node, b.part)), "their nodes are out of order"),
    ];
    keep(rules, what)?;
    keep(rules_of_times(&rows.times, duration), what)
}
