//! The file's tree as plain nodes.

use glam::DAffine3;
use ufbx::Node;

use super::convert::{affine, id, trs};
use super::frame::Frame;
use super::inherit::{self, Inheritance, Moment};
use super::optics;
use super::presence::presences;
use crate::base::error::Result;
use crate::base::memory;
use crate::model::{self, Local, LodLevel, Trs};

/// What each of the file's nodes has become.
pub(super) struct Tree {
    places: Vec<Place>,
    inheritance: Inheritance,
    /// For each of the file's meshes, what takes its vertices into its shape's space.
    pub(super) into_shapes: Vec<DAffine3>,
}

/// The numbers are the model's.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) frame: Frame,
    is_in_skeleton: bool,
    /// The root has none, unless it holds something.
    pub(super) number: Option<usize>,
    /// The child that [undoes its scale](Inheritance::undoing).
    pub(super) unscaled: Option<usize>,
    /// What holds each of these: the node, or a child where a geometric transform or a pivot sets it apart.
    pub(super) mesh: Option<usize>,
    pub(super) camera: Option<usize>,
    pub(super) light: Option<usize>,
}

impl Tree {
    /// Gives `nodes` their names, transforms and presence.
    pub(super) fn new(file: &ufbx::Scene, nodes: &mut Vec<model::Node>) -> Result<Self> {
        let (places, into_shapes) = (frames(file)?, memory::filled(DAffine3::IDENTITY, file.meshes.len())?);
        let mut tree = Self { places, inheritance: Inheritance::of(file)?, into_shapes };
        let shape_frames = memory::collect(file.meshes.iter().map(|mesh| tree.choose_space(mesh)))?;
        let is_root_a_joint = file.skin_clusters.iter().flat_map(|own| &own.bone_node).any(|bone| bone.is_root);
        memory::reserve(nodes, file.nodes.len())?;
        // ufbx lists parents before their children.
        for (node, mut presence) in file.nodes.iter().zip(presences(file)?) {
            if node.is_root && node.attrib.is_none() && !is_root_a_joint {
                continue;
            }
            presence.level =
                presence.level.and_then(|own| Some(LodLevel { group: tree.places[own.group].number?, ..own }));
            let (name, mut place) = (&*node.element.name, *tree.place(node));
            let mut add = |name: &str, parent, trs| -> Result<usize> {
                let (name, transform) = (memory::string(name)?, Local::Trs(trs));
                memory::push(nodes, model::Node { name, parent, transform, presence, ..Default::default() })?;
                Ok(nodes.len() - 1)
            };
            let unscaled = inherit::passed_over(node).and_then(|parent| tree.place(parent).unscaled);
            let parent = unscaled.or(node.parent.as_ref().and_then(|parent| tree.place(parent).number));
            let number = add(name, parent, tree.local(node, Moment::Rest))?;
            if tree.inheritance.needs_undoing(node) {
                place.unscaled =
                    Some(add(&format!("{name} unscaled"), Some(number), tree.undoing(node, Moment::Rest))?);
            }
            let frame = place.frame;
            let mut holder = |own: Option<Frame>| match own.filter(|own| node.has_geometry_transform || *own != frame) {
                Some(own) => add(name, Some(number), frame.convert(trs(&node.geometry_transform), &own)),
                None => Ok(number),
            };
            let mut hold = |has: bool, own| has.then(|| holder(own)).transpose();
            let shape_frame = node.mesh.as_ref().map(|mesh| shape_frames[mesh.element.typed_id as usize]);
            place.mesh = hold(shape_frame.is_some(), shape_frame.flatten())?;
            place.camera = hold(node.camera.is_some(), Some(frame.for_camera()))?;
            place.light = hold(node.light.as_deref().and_then(optics::kind).is_some(), Some(frame.for_light()))?;
            tree.places[id(node)] = Place { number: Some(number), ..place };
        }
        Ok(tree)
    }

    pub(super) fn place(&self, node: &Node) -> &Place {
        &self.places[id(node)]
    }

    /// The transform of the model's node.
    pub(super) fn local(&self, node: &Node, moment: Moment) -> Trs {
        node.parent.as_ref().map_or(Trs::IDENTITY, |parent| {
            self.place(parent).frame.convert(self.inheritance.local(node, moment), &self.place(node).frame)
        })
    }

    /// That of the child which undoes its scale.
    pub(super) fn undoing(&self, node: &Node, moment: Moment) -> Trs {
        let frame = &self.place(node).frame;
        frame.convert(Inheritance::undoing(node, moment), frame)
    }

    /// Puts a mesh in the space of its nodes if they agree on one. If not, it gets the frame that is returned.
    fn choose_space(&mut self, mesh: &ufbx::Mesh) -> Option<Frame> {
        let into_node = |node: &Node| self.place(node).frame.inverse() * affine(&node.geometry_to_node);
        let first = mesh.element.instances.first()?;
        let (shared, frame) = (into_node(first), self.place(first).frame.for_shared_mesh());
        let is_agreed = mesh.element.instances.iter().all(|node| into_node(node) == shared);
        // Skins need the way back, and a mirror would turn the winding.
        let is_usable = is_agreed && shared.matrix3.determinant() > 0.0 && shared.inverse().is_finite();
        self.into_shapes[mesh.element.typed_id as usize] = if is_usable { shared } else { frame.inverse() };
        (!is_usable).then_some(frame)
    }
}

/// Places with no numbers yet.
fn frames(file: &ufbx::Scene) -> Result<Vec<Place>> {
    let (frame, objects) = (Frame::of_root(file), Frame::of_objects(file));
    let root =
        Place { frame, is_in_skeleton: false, number: None, unscaled: None, mesh: None, camera: None, light: None };
    let mut places = memory::filled(root, file.nodes.len())?;
    for node in &file.nodes {
        let Some(parent) = &node.parent else { continue };
        let is_in_skeleton = node.bone.is_some() || places[id(parent)].is_in_skeleton;
        let frame = match (&node.camera, &node.light) {
            (Some(_), _) => objects.for_camera(),
            (_, Some(_)) => objects.for_light(),
            _ if is_in_skeleton => objects.for_joint(),
            _ => objects,
        };
        places[id(node)] = Place { frame: frame.about_pivot(node), is_in_skeleton, ..root };
    }
    Ok(places)
}
