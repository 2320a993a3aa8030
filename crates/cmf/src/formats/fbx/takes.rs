//! Takes as clips. ufbx evaluates their curves and layers.

use std::collections::{BTreeMap, BTreeSet};

use cmf_runtime::scene::{ClipData, Motion, Track};
use ufbx::{AnimCurve, AnimStack, Node};

use super::convert::id;
use super::curves::{self, Span, Subject};
use super::deformers;
use super::inherit::{self, Moment};
use super::nodes::Tree;
use super::track::Sampled;
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory;
use crate::model::{self, Trs};

/// The takes that have any keys or move anything. Most files have an empty one that nobody asked for.
pub(super) fn clips(
    file: &ufbx::Scene,
    tree: &Tree,
    nodes: &[model::Node],
    file_bytes: usize,
    limits: &Limits,
) -> Result<Vec<ClipData>> {
    let mut budget = Budget { spent: 0.0, most: (1 << 23) as f64 + 1024.0 * file_bytes as f64, limits };
    let mut clips = Vec::new();
    for source in &file.anim_stacks {
        let name = source.element.name.to_string();
        let within = |error: Error| error.within(format_args!("take \"{name}\""));
        let take = Take::new(file, source, tree, nodes).map_err(within)?;
        let tracks = take.tracks(&mut budget).map_err(within)?;
        if take.keys > 0 || !tracks.is_empty() {
            memory::push(
                &mut clips,
                ClipData { name, duration: (take.span.end - take.span.begin) as f32, tracks, ..ClipData::default() },
            )?;
        }
    }
    Ok(clips)
}

/// How many numbers sampling may give. Two keys far apart take a few bytes, and would need any amount.
struct Budget<'a> {
    spent: f64,
    most: f64,
    limits: &'a Limits,
}

impl Budget<'_> {
    fn spend(&mut self, numbers: f64) -> Result<()> {
        self.spent += numbers;
        if self.spent > self.most {
            return Err(Error::invalid("it claims far more motion than a file of this size can hold"));
        }
        self.limits.check_decompressed(4 * self.spent as u64)
    }
}

/// By the number of what they move.
type Curves<'a> = BTreeMap<usize, Vec<&'a AnimCurve>>;

struct Take<'a> {
    file: &'a ufbx::Scene,
    source: &'a AnimStack,
    tree: &'a Tree,
    nodes: &'a [model::Node],
    span: Span,
    keys: usize,
    of_nodes: Curves<'a>,
    /// Those among a node's that change its scale.
    of_scales: Curves<'a>,
    of_channels: Curves<'a>,
    of_layers: Vec<&'a AnimCurve>,
}

impl<'a> Take<'a> {
    fn new(file: &'a ufbx::Scene, source: &'a AnimStack, tree: &'a Tree, nodes: &'a [model::Node]) -> Result<Self> {
        let ([mut of_nodes, mut of_scales, mut of_channels], mut of_layers) = (<[Curves; 3]>::default(), Vec::new());
        for animated in source.layers.iter().flat_map(|layer| &layer.anim_props) {
            let own = || curves::curves(animated).filter(|curve| !curve.keyframes.is_empty());
            match Subject::of(animated) {
                Subject::Node(node) => {
                    of_nodes.entry(node).or_default().extend(own());
                    if &*animated.prop_name == "Lcl Scaling" {
                        of_scales.entry(node).or_default().extend(own().filter(|curve| curves::varies(curve)));
                    }
                }
                Subject::Channel(channel) => of_channels.entry(channel).or_default().extend(own()),
                Subject::Layer => of_layers.extend(own()),
                Subject::Echo | Subject::Other(_) => {}
            }
        }
        let all = || of_nodes.values().chain(of_channels.values()).flatten();
        if !all().all(|curve| curve.keyframes.is_sorted_by(|a, b| a.time <= b.time)) {
            return Err(Error::invalid("the times of its keys fall"));
        }
        let (mut begin, mut end) = (source.time_begin, source.time_end);
        if begin >= end {
            begin = all().map(|curve| curve.min_time).reduce(f64::min).unwrap_or(0.0);
            end = all().map(|curve| curve.max_time).fold(begin, f64::max);
        }
        let keys = all().map(|curve| curve.keyframes.len()).sum();
        if keys > 0 && end - begin > (keys as f64).max(3600.0) {
            return Err(Error::invalid(format!("it claims {:.1} hours from {keys} keys", (end - begin) / 3600.0)));
        }
        // A multiple of the frame rate, so that each frame is a sample.
        let frames = Some(file.settings.frames_per_second).filter(|rate| (1.0..=120.0).contains(rate)).unwrap_or(30.0);
        let span = Span { begin, end, rate: frames * (47.0 / frames).ceil() };
        Ok(Self { file, source, tree, nodes, span, keys, of_nodes, of_scales, of_channels, of_layers })
    }

    fn tracks(&self, budget: &mut Budget) -> Result<Vec<Track>> {
        let mut tracks = Vec::new();
        let of_node = |node: &Node, error: Error| error.within(format_args!("node \"{}\"", node.element.name));
        for node in self.moved_nodes() {
            let (tree, place) = (self.tree, self.tree.place(node));
            let mut add = |number: Option<usize>, own, scaled_by, local: &dyn Fn(Moment) -> Trs| {
                let Some(number) = number else { return Ok(()) };
                let added = self.add_transform(number, own, scaled_by, local, budget, &mut tracks);
                added.map_err(|error| of_node(node, error))
            };
            let own = self.of_nodes.get(&id(node)).map_or(&[][..], Vec::as_slice);
            add(place.number, own, inherit::passed_over(node), &|moment| tree.local(node, moment))?;
            add(place.unscaled, &[], Some(node), &|moment| tree.undoing(node, moment))?;
        }
        if !self.of_channels.is_empty() {
            for node in &self.file.nodes {
                self.add_weights(node, budget, &mut tracks).map_err(|error| of_node(node, error))?;
            }
        }
        tracks.sort_by_key(|track| (track.node, track.motion));
        Ok(tracks)
    }

    /// Those that have curves, and those that make up for a scale that has.
    fn moved_nodes(&self) -> impl Iterator<Item = &'a Node> {
        let (all, mut moved) = (&self.file.nodes, BTreeSet::from_iter(self.of_nodes.keys().copied()));
        let (mut scaled, mut seen) = (Vec::from_iter(self.of_scales.keys().copied()), BTreeSet::new());
        while let Some(parent) = scaled.pop() {
            let heirs = all[parent].children.iter().filter(|child| inherit::passed_over(child).is_some());
            for heir in heirs.filter(|heir| seen.insert(id(heir))) {
                moved.insert(id(heir));
                scaled.push(id(heir));
            }
        }
        moved.into_iter().map(move |number| &all[number])
    }

    /// For one of the model's nodes, which follows its `own` curves and makes up for the scale of `scaled_by`.
    fn add_transform(
        &self,
        node: usize,
        own: &[&AnimCurve],
        scaled_by: Option<&Node>,
        local: &dyn Fn(Moment) -> Trs,
        budget: &mut Budget,
        tracks: &mut Vec<Track>,
    ) -> Result<()> {
        let scales = inherit::scaled_by(scaled_by).filter_map(|above| self.of_scales.get(&id(above))).flatten();
        let curves = Vec::from_iter(own.iter().chain(&self.of_layers).chain(scales).copied());
        budget.spend(10.0 * self.span.most_samples(&curves))?;
        let samples = &self.span.samples(&curves, curves.len() > own.len() + self.of_layers.len())?;
        let floats = |moment| {
            let (Trs { translation, rotation, scale }, mut floats) = (local(moment), [0.0; 10]);
            translation.write_to_slice(&mut floats);
            rotation.write_to_slice(&mut floats[3..]);
            scale.write_to_slice(&mut floats[7..]);
            floats
        };
        let poses = memory::collect(samples.iter().map(|sample| floats(Moment::In(&self.source.anim, sample.time))))?;
        let rest = floats(Moment::Rest);
        for (motion, lanes) in [(Motion::Translation, 0..3), (Motion::Rotation, 3..7), (Motion::Scale, 7..10)] {
            let mut values = memory::with_capacity(poses.len() * lanes.len())?;
            poses.iter().for_each(|pose| values.extend_from_slice(&pose[lanes.clone()]));
            let track = Sampled { node, motion, rest: &rest[lanes], samples, values }.track(self.span.begin)?;
            track.into_iter().try_for_each(|track| memory::push(tracks, track))?;
        }
        Ok(())
    }

    fn add_weights(&self, source: &Node, budget: &mut Budget, tracks: &mut Vec<Track>) -> Result<()> {
        let Some((mesh, node)) = source.mesh.as_ref().zip(self.tree.place(source).mesh) else { return Ok(()) };
        let rest = self.nodes[node].object.as_ref().map_or(&[][..], |object| &object.weights);
        let keyed =
            || deformers::channels(mesh).filter_map(|own| self.of_channels.get(&(own.element.typed_id as usize)));
        if rest.is_empty() || keyed().next().is_none() {
            return Ok(());
        }
        let curves = Vec::from_iter(keyed().flatten().chain(&self.of_layers).copied());
        // Channels mostly share their times, so the width counts only once those are known.
        budget.spend(self.span.most_samples(&curves))?;
        let samples = &self.span.samples(&curves, false)?;
        budget.spend(samples.len() as f64 * rest.len() as f64)?;
        let mut values = memory::with_capacity(samples.len() * rest.len())?;
        for sample in samples {
            for channel in deformers::channels(mesh) {
                let slider = ufbx::evaluate_blend_weight(&self.source.anim, channel, sample.time);
                values.extend(deformers::shape_weights(channel, slider));
            }
        }
        let track = Sampled { node, motion: Motion::Weights, rest, samples, values }.track(self.span.begin)?;
        track.into_iter().try_for_each(|track| memory::push(tracks, track))
    }
}
