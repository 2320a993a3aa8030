//! The tables that stored and packed files share, and the values that their records stand for.

use std::borrow::Cow;
use std::ops::Range;

use super::records::*;
use super::tables::{Tables, described};
use super::text::Text;
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::tables::Described;
use crate::material::{Material, Textures};
use crate::pose::Rest;
use crate::scene::{Camera, Delta, Joint, Light, LightKind, Projection, Skin, Target};

macro_rules! graph {
    ($($field:ident: $record:ty,)*) => {
        #[derive(Debug)]
        pub(super) struct Graph<'a> {
            pub(super) text: Text<'a>,
            $(pub(super) $field: Cow<'a, [$record]>,)*
        }

        impl<'a> Graph<'a> {
            pub(super) fn take(tables: &mut Tables<'a>, text: Text<'a>) -> Result<Self> {
                Ok(Self { text, $($field: tables.take()?,)* })
            }

            pub(super) fn tables(&self) -> Vec<Described<'_>> {
                vec![$(described(&self.$field)),*]
            }
        }
    };
}

graph! {
    nodes: NodeRecord,
    meshes: MeshRecord,
    slots: SlotRecord,
    materials: MaterialRecord,
    properties: PropertyRecord,
    cameras: CameraRecord,
    lights: LightRecord,
    levels: LevelRecord,
    skins: SkinRecord,
    joints: Joint,
    targets: TargetRecord,
    deltas: Delta,
    weights: WeightRecord,
    clips: ClipRecord,
}

/// These need records that have been checked.
impl Graph<'_> {
    pub(super) fn skin(&self, skin: usize) -> Skin<'_> {
        Skin { name: self.text.at(self.skins[skin].name).into(), joints: self.joints_of(skin).into() }
    }

    pub(super) fn joints_of(&self, skin: usize) -> &[Joint] {
        &self.joints[run(self.skins[skin].first_joint, self.skins[skin].joint_count)]
    }

    pub(super) fn target_range(&self, geometry: usize) -> Range<usize> {
        keyed(&self.targets, geometry, |target| target.geometry as usize)
    }

    pub(super) fn target(&self, target: usize) -> Target<'_> {
        let TargetRecord { name, first_delta, delta_count, .. } = self.targets[target];
        Target { name: self.text.at(name).into(), deltas: self.deltas[run(first_delta, delta_count)].into() }
    }

    pub(super) fn weight_range(&self, node: usize) -> Range<usize> {
        keyed(&self.weights, node, |weight| weight.node as usize)
    }

    pub(super) fn rest(&self) -> Result<Rest> {
        let weights = self.weights.iter().map(|own| (own.node, own.weight));
        Rest::new(self.nodes.iter().map(|node| node.transform), weights)
    }

    pub(super) fn string(&self, offset: u32) -> Result<String> {
        memory::string(self.text.at(offset))
    }

    /// As far as their own records describe them.
    pub(super) fn materials(&self) -> Result<Vec<Material>> {
        let mut materials = memory::with_capacity(self.materials.len())?;
        for &MaterialRecord { name, base_color, metallic, roughness, paths } in &*self.materials {
            let [a, b, c, d, e, f] = paths.map(|path| self.string(path));
            let textures = Textures::from_paths([a?, b?, c?, d?, e?, f?]);
            materials.push(Material::basic(self.string(name)?, base_color, metallic, roughness, textures));
        }
        Ok(materials)
    }

    /// Those of a kind from a later release are left out.
    pub(super) fn cameras(&self) -> Result<Vec<Camera>> {
        let mut cameras = memory::with_capacity(self.cameras.len())?;
        for &CameraRecord { name, node, kind, view: [a, b], near, far, forward, up } in &*self.cameras {
            let projection = match kind {
                0 => Projection::Perspective { vertical_angle: a, aspect: b },
                1 => Projection::Orthographic { half_width: a, half_height: b },
                _ => continue,
            };
            cameras.push(Camera { name: self.string(name)?, node: node as usize, projection, near, far, forward, up });
        }
        Ok(cameras)
    }

    /// Those of a kind from a later release are left out.
    pub(super) fn lights(&self) -> Result<Vec<Light>> {
        let mut lights = memory::with_capacity(self.lights.len())?;
        for &LightRecord { name, node, kind, color, intensity, range, inner_angle, outer_angle, forward } in
            &*self.lights
        {
            let Some(&kind) = LightKind::ALL.get(kind as usize) else { continue };
            let (name, node) = (self.string(name)?, node as usize);
            lights.push(Light { name, node, kind, color, intensity, range, inner_angle, outer_angle, forward });
        }
        Ok(lights)
    }
}
