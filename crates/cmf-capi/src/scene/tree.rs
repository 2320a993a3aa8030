//! A scene's nodes and properties as C sees them. A large level opens sooner without them, so they wait until needed.

use std::ptr;

use cmf::Scene;
use cmf::scene::Owner;

use super::node::CMF_Node;
use super::property::{CMF_Property, lend_properties};
use crate::call::{Result, each};
use crate::lender::Lender;

/// It points into its scene's memory.
pub(super) struct Tree {
    pub(super) nodes: Vec<CMF_Node>,
    pub(super) of_scene: *const CMF_Property,
    pub(super) of_meshes: Vec<*const CMF_Property>,
    pub(super) of_materials: Vec<*const CMF_Property>,
    _owned: Lender,
}

impl Tree {
    pub(super) fn new(scene: &Scene) -> Result<Self> {
        scene.check_texts()?;
        let mut lender = Lender::default();
        let mut of = |owner| match scene.properties(owner) {
            none if none.is_empty() => Ok(ptr::null()),
            some => lend_properties(some, &mut lender),
        };
        Ok(Self {
            nodes: each(0..scene.node_count(), |node| Ok(CMF_Node::new(scene, node, of(Owner::Node(node))?)))?,
            of_scene: of(Owner::Scene)?,
            of_meshes: each(0..scene.meshes().len(), |mesh| of(Owner::Mesh(mesh)))?,
            of_materials: each(0..scene.materials().len(), |material| of(Owner::Material(material)))?,
            _owned: lender,
        })
    }
}
