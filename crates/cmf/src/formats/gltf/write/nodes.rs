//! A scene's nodes and skins.
//!
//! Each node keeps its number. What glTF cannot say of a node goes on a child that is added after them all.

use cmf_runtime::scene::{self, LightKind, Owner, SceneData, Transform};
use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::document::{Document, Usage};
use super::extras::{extras, properties_of};
use super::items::{Accessor, Node, unless_empty};
use super::optics;
use crate::base::error::Result;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::formats::gltf::accessor::FLOAT;
use crate::formats::gltf::losses::LIGHTS;
use crate::options::Loss;

const VISIBILITY: &str = "KHR_node_visibility";

/// What is on a node besides its transform.
#[derive(Clone, Copy, Default)]
struct Load {
    has_mesh: bool,
    camera: Option<usize>,
    light: Option<usize>,
    is_hidden: bool,
}

struct Added<'a> {
    parent: usize,
    name: &'a str,
    rotation: Option<[f32; 4]>,
    load: Load,
}

pub(super) struct Tree<'a> {
    scene: &'a SceneData,
    loads: Vec<Load>,
    added: Vec<Added<'a>>,
    /// The child that has a node's mesh in its place.
    holders: HashMap<usize, usize>,
}

impl<'a> Tree<'a> {
    /// Adds everything, and returns the tree and its roots.
    pub(super) fn add(scene: &'a SceneData, document: &mut Document) -> Result<(Self, Vec<usize>)> {
        let loads = memory::collect(scene.nodes.iter().map(|node| Load {
            has_mesh: node.mesh.is_some(),
            is_hidden: is_hidden(node),
            ..Load::default()
        }))?;
        let mut tree = Self { scene, loads, added: Vec::new(), holders: HashMap::default() };
        tree.limit_hiding(document)?;
        tree.add_optics(document)?;
        tree.add_skins(document)?;
        let roots = tree.add_nodes(document)?;
        Ok((tree, roots))
    }

    /// The node that has the mesh and the weights of `node`.
    pub(super) fn holder(&self, node: usize) -> usize {
        self.holders.get(&node).copied().unwrap_or(node)
    }

    /// Returns its number.
    fn add_child(&mut self, child: Added<'a>) -> Result<usize> {
        memory::push(&mut self.added, child)?;
        Ok(self.loads.len() + self.added.len() - 1)
    }

    /// In glTF a node hides all below it. If something there is to be seen, only a child with its mesh is hidden.
    fn limit_hiding(&mut self, document: &mut Document) -> Result<()> {
        let nodes = &self.scene.nodes;
        document.losses.extend(nodes.iter().any(|node| node.level.is_some()).then_some(Loss::OfScene("LOD groups")));
        let mut shows_more = memory::filled(false, nodes.len())?;
        for (number, node) in nodes.iter().enumerate().rev() {
            let load = self.loads[number];
            node.parent.into_iter().for_each(|parent| shows_more[parent] |= shows_more[number] || !load.is_hidden);
            if !(load.is_hidden && shows_more[number]) {
                continue;
            }
            self.loads[number] = Load::default();
            if load.has_mesh {
                let child = self.add_child(Added { parent: number, name: &node.name, rotation: None, load })?;
                self.holders.try_reserve(1)?;
                self.holders.insert(number, child);
            } else {
                document.losses.insert(Loss::OfScene("hiding of empty nodes that have visible children"));
            }
        }
        Ok(())
    }

    /// A node has one camera and one light, which look along its -Z.
    fn add_optics(&mut self, document: &mut Document) -> Result<()> {
        for own in &self.scene.cameras {
            check_name(&own.name)?;
            let camera = Some(document.cameras.add(optics::camera(own))?);
            match (optics::turn(own.forward, Some(own.up)), &mut self.loads[own.node].camera) {
                (None, free @ None) => *free = camera,
                (rotation, _) => {
                    let load = Load { camera, ..Load::default() };
                    self.add_child(Added { parent: own.node, name: &own.name, rotation, load })?;
                }
            }
        }
        for own in &self.scene.lights {
            check_name(&own.name)?;
            let light = Some(document.lights.add(optics::light(own))?);
            let (is_hidden, load) = (is_hidden(&self.scene.nodes[own.node]), &mut self.loads[own.node]);
            let rotation = optics::turn(own.forward, None).filter(|_| own.kind != LightKind::Point);
            if rotation.is_none() && load.light.is_none() && load.is_hidden == is_hidden {
                load.light = light;
            } else {
                let load = Load { light, is_hidden, ..Load::default() };
                self.add_child(Added { parent: own.node, name: &own.name, rotation, load })?;
            }
        }
        Ok(())
    }

    fn add_skins(&mut self, document: &mut Document) -> Result<()> {
        // One more than the last skin that each node is a joint of.
        let mut seen = memory::zeroed::<usize>(if self.scene.skins.is_empty() { 0 } else { self.loads.len() })?;
        for (skin, mark) in self.scene.skins.iter().zip(1..) {
            check_name(&*skin.name)?;
            let mut joints = memory::with_capacity(skin.joints.len())?;
            for node in skin.joints.iter().map(|joint| joint.node as usize) {
                // No node may be two of a skin's joints.
                let twin = Added { parent: node, name: "", rotation: None, load: Load::default() };
                joints.push(if std::mem::replace(&mut seen[node], mark) == mark {
                    self.add_child(twin)?
                } else {
                    node
                });
            }
            let mut matrices = memory::collect(skin.joints.iter().map(|joint| joint.inverse_bind))?;
            matrices.iter_mut().for_each(|own| [own[3], own[7], own[11], own[15]] = [0.0, 0.0, 0.0, 1.0]);
            let accessor = Accessor::new(FLOAT, 16, joints.len()).at(document.append(Usage::InverseBinds, &matrices)?);
            let matrices = document.accessors.add(accessor)?;
            document.skins.add(json!({"name": skin.name, "joints": joints, "inverseBindMatrices": matrices}))?;
        }
        Ok(())
    }

    /// Returns the roots.
    fn add_nodes(&self, document: &mut Document) -> Result<Vec<usize>> {
        let nodes = &self.scene.nodes;
        let parent =
            |node: usize| nodes.get(node).map_or_else(|| Some(self.added[node - nodes.len()].parent), |own| own.parent);
        // The roots, and then the children of each node in turn.
        let mut order = memory::collect(0..nodes.len() + self.added.len())?;
        order.sort_unstable_by_key(|&node| (parent(node), node));
        let mut rest = &order[..];
        let mut children_of = |node| {
            let count = rest.iter().take_while(|&&child| parent(child) == node).count();
            rest.split_off(..count).unwrap_or_default()
        };
        let roots = children_of(None);

        for (number, (node, &load)) in nodes.iter().zip(&self.loads).enumerate() {
            check_name(&*node.name)?;
            let (Transform { translation, rotation, scale }, usual) = (node.transform, Transform::default());
            let item = Node {
                name: unless_empty::<_, u8>(&*node.name),
                children: unless_empty(children_of(Some(number))),
                translation: (translation != usual.translation).then_some(translation),
                rotation: (rotation != usual.rotation).then(|| rotation.map(|x| x.clamp(-1.0, 1.0))),
                scale: (scale != usual.scale).then_some(scale),
                extras: extras(properties_of(self.scene, Owner::Node(number)), &Json::Null)?,
                ..self.loaded(node, load, document)
            };
            document.nodes.add(item)?;
        }
        for &Added { parent, name, rotation, load } in &self.added {
            let item =
                Node { name: unless_empty::<_, u8>(name), rotation, ..self.loaded(&nodes[parent], load, document) };
            document.nodes.add(item)?;
        }
        if self.has_scattered_joints()? {
            return Ok(vec![document.nodes.add(Node { children: Some(roots), ..Node::default() })?]);
        }
        memory::copied(roots)
    }

    fn loaded(&self, node: &scene::Node, load: Load, document: &mut Document) -> Node<'static> {
        let mut item = Node { camera: load.camera, ..Node::default() };
        if let Some(mesh) = node.mesh.filter(|_| load.has_mesh) {
            (item.mesh, item.skin) = (Some(mesh), node.skin);
            let targets = self.scene.geometries[self.scene.meshes[mesh].geometry].targets.len();
            let weights = node.weights.iter().copied().chain(std::iter::repeat(0.0)).take(targets);
            item.weights = node.weights.iter().any(|&weight| weight != 0.0).then(|| weights.collect());
        }
        let light = load.light.map(|light| (LIGHTS, json!({"light": light})));
        for (name, content) in light.into_iter().chain(load.is_hidden.then(|| (VISIBILITY, json!({"visible": false}))))
        {
            item.extensions.get_or_insert_default()[name] = content;
            document.extensions.insert(name);
        }
        item
    }

    /// Whether a skin's joints lack the one root that glTF demands.
    fn has_scattered_joints(&self) -> Result<bool> {
        let mut roots = memory::with_capacity(self.loads.len())?;
        for (number, node) in self.scene.nodes.iter().enumerate() {
            roots.push(node.parent.map_or(number, |parent| roots[parent]));
        }
        let mut pairs = self.scene.skins.iter().flat_map(|skin| skin.joints.array_windows());
        Ok(pairs.any(|[a, b]| roots[a.node as usize] != roots[b.node as usize]))
    }
}

/// glTF has no LOD groups, so a coarse level would be drawn over the finest.
fn is_hidden(node: &scene::Node) -> bool {
    node.is_hidden || node.level.is_some_and(|level| level.number > 0)
}
