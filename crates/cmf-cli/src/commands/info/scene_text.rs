//! The rows of `cmf info` that only a scene has.

use std::collections::HashMap;

use cmf::InspectedScene;
use cmf::scene::{Camera, Delta, Joint, Light, Node, Owner, Projection, SceneData};

use super::lines::{and_more, listed, named};
use super::scene_json;
use crate::words::{self, count, number};

/// Enough for a whole skeleton.
const MOST_NODES: usize = 100;

pub(super) fn rows(inspected: &InspectedScene) -> [(&'static str, Vec<String>); 8] {
    let InspectedScene { scene, clip_costs, .. } = inspected;
    let clip = |(place, clip): (usize, &cmf::scene::ClipData)| {
        let cost = clip_costs.get(place).map(|&(bytes, error)| match error {
            0.0 => format!(", {}, exact", words::bytes(bytes as u64)),
            _ => format!(", {}, error {error:.2e}", words::bytes(bytes as u64)),
        });
        let tracks = count(clip.tracks.len(), "track");
        format!("{place}: {}, {:.2} s, {tracks}{}", named(&clip.name), clip.duration, cost.unwrap_or_default())
    };
    let skin = |skin: &cmf::scene::Skin| {
        let (root, bytes) = (skin.joints.iter().map(|joint| joint.node).min(), size_of_val::<[Joint]>(&skin.joints));
        let root = root.map_or("", |root| named(&scene.nodes[root as usize].name));
        format!(
            "{}: {} from {root}, {}",
            named(&skin.name),
            count(skin.joints.len(), "joint"),
            words::bytes(bytes as u64)
        )
    };
    [
        ("Nodes", tree(scene)),
        ("Meshes", meshes(scene)),
        ("Properties", Vec::from_iter(properties(scene, Owner::Scene))),
        ("Cameras", listed(scene.cameras.iter().map(|own| camera(own, scene)))),
        ("Lights", listed(scene.lights.iter().map(|own| light(own, scene)))),
        ("Skeletons", listed(scene.skins.iter().map(skin))),
        ("Targets", listed(targets(scene).into_iter())),
        ("Clips", scene.clips.iter().enumerate().map(clip).collect()),
    ]
}

fn properties(scene: &SceneData, owner: Owner) -> Option<String> {
    let text = scene_json::properties(scene, owner).to_string();
    let short = String::from_iter(text.chars().take(100));
    scene.properties.contains_key(&owner).then(|| if short == text { short } else { short + "..." })
}

/// Plain instances of one mesh under one parent share a line.
fn tree(scene: &SceneData) -> Vec<String> {
    let mut children = vec![Vec::new(); scene.nodes.len() + 1];
    for (place, node) in scene.nodes.iter().enumerate() {
        children[node.parent.map_or(0, |parent| parent + 1)].push(place);
    }
    let grouped = |parent: usize, depth: usize| {
        let (mut groups, mut places) = (Vec::<(usize, usize, usize)>::new(), HashMap::new());
        for &child in &children[parent] {
            let Node { mesh, is_hidden, level, .. } = scene.nodes[child];
            let is_plain = children[child + 1].is_empty()
                && level.is_none()
                && !scene.properties.contains_key(&Owner::Node(child));
            let key = mesh.filter(|_| is_plain).map(|mesh| (mesh, is_hidden));
            match key.map(|key| *places.entry(key).or_insert(groups.len())).and_then(|place| groups.get_mut(place)) {
                Some(group) => group.1 += 1,
                None => groups.push((child, 1, depth)),
            }
        }
        groups.into_iter().rev()
    };
    let (mut lines, mut waiting, mut left) =
        (vec![number(scene.nodes.len())], Vec::from_iter(grouped(0, 1)), scene.nodes.len());
    while let Some((place, alike, depth)) = waiting.pop().filter(|_| lines.len() <= MOST_NODES) {
        let node = &scene.nodes[place];
        let others = (alike > 1).then(|| format!(" and {} like it", number(alike - 1)));
        let facts = [
            node.mesh.map(|mesh| format!("mesh {}", named(&scene.meshes[mesh].name))),
            node.skin.map(|_| "skinned".into()),
            node.is_hidden.then(|| "hidden".into()),
            (node.is_mirrored && alike == 1).then(|| "mirrored".into()),
            node.level.map(|level| format!("level {} of an LOD group", level.number)),
            properties(scene, Owner::Node(place)),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
        let (indent, colon) = ("  ".repeat(depth), if facts.is_empty() { "" } else { ": " });
        lines.push(format!("{indent}{}{}{colon}{facts}", named(&node.name), others.unwrap_or_default()));
        waiting.extend(grouped(place + 1, depth + 1));
        left -= alike;
    }
    lines.extend(and_more(left));
    lines
}

/// Those that draw the most triangles come first.
fn meshes(scene: &SceneData) -> Vec<String> {
    let instances = scene_json::instance_counts(scene);
    let model = |mesh: usize| &scene.geometries[scene.meshes[mesh].geometry].buffers.description;
    let mut order = Vec::from_iter(0..scene.meshes.len());
    order.sort_by_key(|&mesh| std::cmp::Reverse(instances[mesh].saturating_mul(model(mesh).triangle_count())));
    listed(order.into_iter().map(|mesh| {
        let materials = scene.meshes[mesh].materials.iter().flatten();
        let materials = Vec::from_iter(materials.take(4).map(|&own| named(&scene.materials[own].name))).join(" + ");
        let facts = [
            Some(count(instances[mesh], "instance")),
            Some(count(model(mesh).triangle_count(), "triangle")),
            Some(format!("{} on a GPU", words::bytes(model(mesh).vertex_bytes() + model(mesh).index_bytes()))),
            (!materials.is_empty()).then(|| format!("material {materials}")),
            properties(scene, Owner::Mesh(mesh)),
        ];
        format!("{}: {}", named(&scene.meshes[mesh].name), Vec::from_iter(facts.into_iter().flatten()).join(", "))
    }))
}

fn camera(camera: &Camera, scene: &SceneData) -> String {
    let view = match camera.projection {
        Projection::Perspective { vertical_angle, .. } => format!("{:.1} degrees high", vertical_angle.to_degrees()),
        Projection::Orthographic { half_height, .. } => format!("orthographic, {} high", 2.0 * half_height),
    };
    format!("{}: {view}", named(&scene.nodes[camera.node].name))
}

fn light(light: &Light, scene: &SceneData) -> String {
    let (kind, color) =
        (format!("{:?}", light.kind).to_lowercase(), light.color.map(|own| format!("{own:.2}")).join(" "));
    format!("{}: {kind}, colour {color}, intensity {}", named(&scene.nodes[light.node].name), light.intensity)
}

fn targets(scene: &SceneData) -> Vec<String> {
    let (mut lines, mut is_listed) = (Vec::new(), vec![false; scene.geometries.len()]);
    for mesh in scene.meshes.iter().filter(|mesh| !std::mem::replace(&mut is_listed[mesh.geometry], true)) {
        for target in &scene.geometries[mesh.geometry].targets {
            let (moved, bytes) = (count(target.deltas.len(), "vertex"), size_of_val::<[Delta]>(&target.deltas) as u64);
            lines.push(format!("{} of {}: {moved}, {}", named(&target.name), named(&mesh.name), words::bytes(bytes)));
        }
    }
    lines
}
