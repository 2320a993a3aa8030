//! The rules that a scene's tables keep, whether they come from a file or go to one.

use super::geometry::Geometry;
use super::graph::Graph;
use super::records::*;
use crate::base::error::Result;
use crate::base::limits::{Limits, check_fixed};
use crate::base::rules::{NOT_FINITE, are_finite, keep};
use crate::gpu::Semantic;
use crate::scene::{MOST_JOINTS, MOST_TARGETS};

/// The fields of a record from the word `first` on.
fn floats<T: Record>(record: &T, first: usize) -> &[f32] {
    &bytemuck::cast_slice(std::slice::from_ref(record))[first..]
}

/// Whether runs of records follow one another through a table of `len`.
pub(super) fn tile(mut runs: impl Iterator<Item = (u32, u32)>, len: usize) -> bool {
    runs.try_fold(0, |end, (first, count)| (first as usize == end).then(|| run(first, count).end)) == Some(len)
}

impl Graph<'_> {
    pub(super) fn check(&self, geometries: &[Geometry], limits: &Limits) -> Result<()> {
        // Opening copies these, so they may not multiply.
        let of_materials = self.materials.iter().flat_map(|material| [material.name].into_iter().chain(material.paths));
        let names = self.meshes.iter().map(|mesh| mesh.name).chain(of_materials);
        let names = names.chain(self.cameras.iter().map(|camera| camera.name));
        let names = names.chain(self.lights.iter().map(|light| light.name));
        let names = names.chain(self.skins.iter().map(|skin| skin.name));
        let names = names.chain(self.clips.iter().map(|clip| clip.name));
        self.text.check(names.chain(self.targets.iter().map(|target| target.name)))?;

        self.check_meshes(geometries)?;
        self.check_nodes(limits)?;
        self.check_attachments()?;
        self.check_skins(geometries)?;
        self.check_targets(geometries)?;
        self.check_clips(limits)?;
        self.check_properties()
    }

    /// A thing with its number and any name, for a message.
    pub(super) fn named(&self, what: &str, number: usize, name: u32) -> String {
        match if self.text.has(name) { self.text.at(name) } else { "" } {
            "" => format!("{what} {number}"),
            name => format!("{what} {number} (\"{name:.200}\")"),
        }
    }

    fn check_meshes(&self, geometries: &[Geometry]) -> Result<()> {
        let mut end = 0;
        for (number, mesh) in self.meshes.iter().enumerate() {
            let parts = geometries.get(mesh.geometry as usize).map(|geometry| geometry.description.parts.len());
            let start = end;
            end += parts.unwrap_or(0);
            let next = self.meshes.get(number + 1).map_or(self.slots.len(), |next| next.first_slot as usize);
            let slots = self.slots.get(start..end).filter(|_| (mesh.first_slot as usize, next) == (start, end));
            let is_known = |slot: &SlotRecord| index(slot.material).is_none_or(|own| own < self.materials.len());
            let rules = [
                (parts.is_some(), "its geometry does not exist"),
                (slots.is_some(), "it does not have one material for each part"),
                (slots.unwrap_or_default().iter().all(is_known), "one of its materials does not exist"),
            ];
            keep(rules, || self.named("mesh", number, mesh.name))?;
        }
        for (number, material) in self.materials.iter().enumerate() {
            keep([(are_finite(&floats(material, 1)[..6]), NOT_FINITE)], || {
                self.named("material", number, material.name)
            })?;
        }
        Ok(())
    }

    fn check_nodes(&self, limits: &Limits) -> Result<()> {
        let mut instances = 0;
        for (number, node) in self.nodes.iter().enumerate() {
            // None wraps round to 0.
            let is_below = |index: u32, len: usize| index.wrapping_add(1) as usize <= len;
            let length = node.transform.rotation.iter().map(|x| x * x).sum::<f32>();
            let rules = [
                (self.text.has(node.name), "its name is missing"),
                (is_below(node.parent, number), "its parent does not come before it, so it may be in a cycle"),
                (is_below(node.mesh, self.meshes.len()), "its mesh does not exist"),
                (is_below(node.skin, self.skins.len()), "its skin does not exist"),
                (are_finite(floats(node, 5)), "its transform is not finite numbers"),
                ((length - 1.0).abs() < 1e-3, "its rotation is not a unit quaternion"),
            ];
            if !rules.iter().fold(true, |all, (holds, _)| all & holds) {
                keep(rules, || self.named("node", number, node.name))?;
            }
            instances += u64::from(node.mesh != NONE);
        }
        limits.check_instances(instances)
    }

    fn check_attachments(&self) -> Result<()> {
        let rules = |node: u32, floats| {
            [((node as usize) < self.nodes.len(), "its node does not exist"), (are_finite(floats), NOT_FINITE)]
        };
        for (number, camera) in self.cameras.iter().enumerate() {
            keep(rules(camera.node, floats(camera, 3)), || self.named("camera", number, camera.name))?;
        }
        for (number, light) in self.lights.iter().enumerate() {
            keep(rules(light.node, floats(light, 3)), || self.named("light", number, light.name))?;
        }
        for level in &*self.levels {
            let what = || format!("the LOD level of node {}", level.node);
            keep(rules(level.node.max(level.group), floats(level, 3)), what)?;
        }
        keep([(self.levels.is_sorted_by(|a, b| a.node < b.node), "they are out of order")], || "the LOD levels")
    }

    fn check_skins(&self, geometries: &[Geometry]) -> Result<()> {
        let runs = self.skins.iter().map(|skin| (skin.first_joint, skin.joint_count));
        keep([(tile(runs, self.joints.len()), "their joints do not follow one another")], || "the skins")?;
        for (number, record) in self.skins.iter().enumerate() {
            let joints = self.skin(number).joints;
            check_fixed(joints.len(), MOST_JOINTS, "joints in a skin")?;
            let rules = [
                (!joints.is_empty(), "it has no joints"),
                (joints.iter().all(|joint| (joint.node as usize) < self.nodes.len()), "a joint's node does not exist"),
                (joints.iter().all(|joint| are_finite(&joint.inverse_bind)), NOT_FINITE),
            ];
            keep(rules, || self.named("skin", number, record.name))?;
        }
        for (number, node) in self.skinned() {
            let layout =
                index(node.mesh).map(|mesh| &geometries[self.meshes[mesh].geometry as usize].description.layout);
            let has = |semantic| layout.is_some_and(|layout| layout.attribute(semantic).is_some());
            let is_bound = has(Semantic::Joints) && has(Semantic::Weights);
            let rules = [(
                is_bound && has(Semantic::MoreJoints) == has(Semantic::MoreWeights),
                "it has a skin, and no mesh with joints and weights",
            )];
            keep(rules, || self.named("node", number, node.name))?;
        }
        Ok(())
    }

    /// Tells each geometry how many joints its vertices may count into.
    pub(super) fn count_joints(&self, geometries: &mut [Geometry]) {
        for (_, node) in self.skinned() {
            let count = &mut geometries[self.meshes[node.mesh as usize].geometry as usize].joint_count;
            *count = self.skins[node.skin as usize].joint_count.min(*count);
        }
    }

    /// The nodes that have a skin, with their numbers.
    fn skinned(&self) -> impl Iterator<Item = (usize, &NodeRecord)> {
        let nodes = if self.skins.is_empty() { &[] } else { &self.nodes[..] };
        nodes.iter().enumerate().filter(|(_, node)| node.skin != NONE)
    }

    fn check_clips(&self, limits: &Limits) -> Result<()> {
        for (number, clip) in self.clips.iter().enumerate() {
            let rules = [
                (are_finite(floats(clip, 2)), NOT_FINITE),
                (clip.duration >= 0.0 && clip.error >= 0.0, "its duration or its error is below zero"),
            ];
            keep(rules, || self.named("clip", number, clip.name))?;
        }
        limits.check_decompressed(self.clips.iter().map(|clip| 4 * u64::from(clip.size)).sum())
    }

    fn check_targets(&self, geometries: &[Geometry]) -> Result<()> {
        let runs = self.targets.iter().map(|target| (target.first_delta, target.delta_count));
        let is_in_order = tile(runs, self.deltas.len()) && self.targets.is_sorted_by_key(|target| target.geometry);
        keep([(is_in_order, "they do not follow one another")], || "the morph targets")?;
        for (number, record) in self.targets.iter().enumerate() {
            check_fixed(self.target_range(record.geometry as usize).len(), MOST_TARGETS, "morph targets of a mesh")?;
            let deltas = self.target(number).deltas;
            let count = geometries.get(record.geometry as usize).map(|geometry| geometry.description.vertex_count);
            let rules = [
                (count.is_some(), "its geometry does not exist"),
                (deltas.is_sorted_by(|a, b| a.vertex < b.vertex), "its vertices are out of order"),
                (deltas.last().map(|last| last.vertex) < count, "it moves a vertex that does not exist"),
                (deltas.iter().all(|delta| are_finite(floats(delta, 1))), NOT_FINITE),
            ];
            keep(rules, || self.named("morph target", number, record.name))?;
        }
        let mut rest = &self.weights[..];
        for (number, node) in self.nodes.iter().enumerate().take_while(|_| !self.targets.is_empty()) {
            let count = index(node.mesh).map_or(0, |mesh| self.target_range(self.meshes[mesh].geometry as usize).len());
            let is_sound = |own: &WeightRecord| own.node as usize == number && own.weight.is_finite();
            let has_all = rest.split_off(..count).is_some_and(|own| own.iter().all(is_sound));
            let rules = [(has_all, "it does not have one finite weight for each morph target")];
            keep(rules, || self.named("node", number, node.name))?;
        }
        keep([(rest.is_empty(), "some have no morph target")], || "the weights")
    }
}
