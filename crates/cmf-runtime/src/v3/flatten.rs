//! From a scene's values to its tables.

use std::borrow::Cow;

use bytemuck::Zeroable;
use glam::Mat4;

use super::graph::Graph;
use super::properties;
use super::records::*;
use super::space::{product, world_matrices};
use super::text::TextWriter;
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::material::Material;
use crate::scene::{Camera, Light, LodLevel, Matrix, Projection, SceneData};

/// The record of each item.
fn table<T, R: Record>(
    items: impl IntoIterator<Item = T>,
    mut record: impl FnMut(T) -> Result<R>,
) -> Result<Cow<'static, [R]>> {
    let mut items = items.into_iter();
    let mut records = memory::with_capacity(items.size_hint().0)?;
    items.try_for_each(|item| memory::push(&mut records, record(item)?)).map(|()| records.into())
}

/// Appends a run of records, and returns where it begins.
fn append<R>(all: &mut Vec<R>, more: impl IntoIterator<Item = R>) -> Result<u32> {
    let first = number(all.len());
    more.into_iter().try_for_each(|record| memory::push(all, record)).map(|()| first)
}

impl Graph<'static> {
    /// It is not checked yet, no node is marked as mirrored, and no clip is measured.
    pub(super) fn of(data: &SceneData) -> Result<Self> {
        let mut text = TextWriter::new();
        let (mut slots, mut joints, mut deltas, mut levels, mut weights) = Default::default();
        let nodes = table(data.nodes.iter().zip(0..), |(own, node)| {
            let geometry = own.mesh.and_then(|mesh| data.geometries.get(data.meshes.get(mesh)?.geometry));
            let count = geometry.map_or(0, |geometry| geometry.targets.len());
            if own.weights.len() > count {
                let name = &own.name;
                return Err(Error::invalid(format!(
                    "node {node} (\"{name:.200}\"): it has more weights than morph targets"
                )));
            }
            let all = own.weights.iter().copied().chain(std::iter::repeat(0.0)).take(count);
            append(&mut weights, all.map(|weight| WeightRecord { node, weight }))?;
            let level = |LodLevel { group, number: level, distance }| LevelRecord {
                node,
                group: number(group),
                number: number(level),
                distance,
            };
            append(&mut levels, own.level.map(level))?;
            let is_coarse = own.level.is_some_and(|level| level.number > 0);
            let flags = [(own.is_hidden, flag::HIDDEN), (is_coarse, flag::COARSE), (own.is_copy, flag::COPY)];
            Ok(NodeRecord {
                name: text.add(&own.name)?,
                parent: number(own.parent),
                mesh: number(own.mesh),
                skin: number(own.skin),
                flags: flags.iter().map(|&(is_set, flag)| u32::from(is_set) * flag).sum(),
                transform: own.transform,
            })
        })?;
        let meshes = table(&data.meshes, |mesh| {
            let first_slot =
                append(&mut slots, mesh.materials.iter().map(|&own| SlotRecord { material: number(own) }))?;
            Ok(MeshRecord { name: text.add(&mesh.name)?, geometry: number(mesh.geometry), first_slot })
        })?;
        let materials = table(&data.materials, |material| material_record(material, &mut text))?;
        let properties = data.properties.iter().flat_map(|(&owner, all)| all.iter().map(move |own| (owner, own)));
        let properties = table(properties, |(owner, property)| properties::record(owner, property, &mut text))?;
        let cameras = table(&data.cameras, |camera| camera_record(camera, &mut text))?;
        let lights = table(&data.lights, |light| light_record(light, &mut text))?;
        let skins = table(&data.skins, |skin| {
            let first_joint = append(&mut joints, skin.joints.iter().copied())?;
            Ok(SkinRecord { name: text.add(&skin.name)?, first_joint, joint_count: number(skin.joints.len()) })
        })?;
        let targets = data
            .geometries
            .iter()
            .zip(0..)
            .flat_map(|(own, geometry)| own.targets.iter().map(move |own| (geometry, own)));
        let targets = table(targets, |(geometry, target)| {
            let (first_delta, delta_count) =
                (append(&mut deltas, target.deltas.iter().copied())?, number(target.deltas.len()));
            Ok(TargetRecord { name: text.add(&target.name)?, geometry, first_delta, delta_count })
        })?;
        let clips = table(&data.clips, |clip| {
            Ok(ClipRecord { name: text.add(&clip.name)?, duration: clip.duration, ..Zeroable::zeroed() })
        })?;
        Ok(Self {
            text: text.finish()?,
            nodes,
            meshes,
            slots: Cow::Owned(slots),
            materials,
            properties,
            cameras,
            lights,
            levels: Cow::Owned(levels),
            skins,
            joints: Cow::Owned(joints),
            targets,
            deltas: Cow::Owned(deltas),
            weights: Cow::Owned(weights),
            clips,
        })
    }

    /// A skinned mesh is mirrored if most of its joints are. The records must have been checked.
    pub(super) fn mark_mirrored(&mut self) -> Result<()> {
        for number in 0..self.nodes.len() {
            let nodes = self.nodes.to_mut();
            let above = index(nodes[number].parent).map_or(0, |parent| nodes[parent].flags & flag::MIRRORED);
            let turns = nodes[number].transform.scale.iter().filter(|&&scale| scale < 0.0).count() as u32;
            nodes[number].flags |= above ^ (turns % 2 * flag::MIRRORED);
        }
        if self.skins.is_empty() {
            return Ok(());
        }
        let mut worlds = memory::zeroed::<Matrix>(self.nodes.len())?;
        world_matrices(&self.nodes, &mut worlds);
        let flags = memory::collect((0..self.skins.len()).map(|skin| {
            let joints = self.skin(skin).joints;
            let matrices = joints.iter().map(|joint| product(&worlds[joint.node as usize], &joint.inverse_bind));
            let mirroring = matrices.filter(|matrix| Mat4::from_cols_array(matrix).determinant() < 0.0).count();
            u32::from(2 * mirroring > joints.len()) * flag::MIRRORED
        }))?;
        for node in self.nodes.to_mut().iter_mut().filter(|node| node.skin != NONE) {
            node.flags = node.flags & !flag::MIRRORED | flags[node.skin as usize];
        }
        Ok(())
    }
}

fn material_record(material: &Material, text: &mut TextWriter) -> Result<MaterialRecord> {
    let Material { base_color, metallic, roughness, .. } = *material;
    let [a, b, c, d, e, f] = material.textures.paths().map(|path| text.add(path));
    Ok(MaterialRecord {
        name: text.add(&material.name)?,
        base_color,
        metallic,
        roughness,
        paths: [a?, b?, c?, d?, e?, f?],
    })
}

fn camera_record(camera: &Camera, text: &mut TextWriter) -> Result<CameraRecord> {
    let Camera { node, near, far, forward, up, .. } = *camera;
    let (kind, view) = match camera.projection {
        Projection::Perspective { vertical_angle, aspect } => (0, [vertical_angle, aspect]),
        Projection::Orthographic { half_width, half_height } => (1, [half_width, half_height]),
    };
    Ok(CameraRecord { name: text.add(&camera.name)?, node: number(node), kind, view, near, far, forward, up })
}

fn light_record(light: &Light, text: &mut TextWriter) -> Result<LightRecord> {
    let Light { color, intensity, range, inner_angle, outer_angle, forward, .. } = *light;
    let (name, node, kind) = (text.add(&light.name)?, number(light.node), light.kind as u32);
    Ok(LightRecord { name, node, kind, color, intensity, range, inner_angle, outer_angle, forward })
}
