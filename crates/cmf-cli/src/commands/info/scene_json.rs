//! The part of `cmf info --json` that only a scene has.

use cmf::InspectedScene;
use cmf::scene::{Camera, Light, Owner, Projection, Property, PropertyValue, SceneData};
use serde_json::{Value, json};

use super::figures::decimal;

pub(super) fn report(InspectedScene { scene, clip_costs, .. }: &InspectedScene) -> Value {
    let nodes = scene.nodes.iter().enumerate().map(|(number, node)| {
        json!({
            "name": node.name,
            "parent": node.parent,
            "translation": node.transform.translation.map(decimal),
            "rotation": node.transform.rotation.map(decimal),
            "scale": node.transform.scale.map(decimal),
            "mesh": node.mesh,
            "skin": node.skin,
            "weights": Value::from_iter(node.weights.iter().copied().map(decimal)),
            "hidden": node.is_hidden,
            "mirrored": node.is_mirrored,
            "level": node.level.map(|own| json!({ "group": own.group, "number": own.number, "distance": decimal(own.distance) })),
            "properties": properties(scene, Owner::Node(number)),
        })
    });
    let meshes = scene.meshes.iter().zip(instance_counts(scene)).enumerate().map(|(number, (mesh, instances))| {
        let (name, properties) = (&mesh.name, properties(scene, Owner::Mesh(number)));
        json!({ "name": name, "geometry": mesh.geometry, "materials": mesh.materials, "instances": instances, "properties": properties })
    });
    let geometries = scene.geometries.iter().map(|geometry| {
        let model = &geometry.buffers.description;
        let targets =
            geometry.targets.iter().map(|target| json!({ "name": target.name, "vertices": target.deltas.len() }));
        json!({
            "triangles": model.triangle_count(),
            "vertices": model.vertex_count,
            "gpu_bytes": model.vertex_bytes() + model.index_bytes(),
            "targets": Value::from_iter(targets),
        })
    });
    let skins = scene
        .skins
        .iter()
        .map(|skin| json!({ "name": skin.name, "joints": Value::from_iter(skin.joints.iter().map(|own| own.node)) }));
    let clips = scene.clips.iter().enumerate().map(|(number, clip)| {
        let (bytes, error) = clip_costs.get(number).map(|&(bytes, error)| (bytes, decimal(error))).unzip();
        json!({ "name": clip.name, "duration": decimal(clip.duration), "tracks": clip.tracks.len(), "bytes": bytes, "error": error })
    });
    let of_materials = (0..scene.materials.len()).map(|material| properties(scene, Owner::Material(material)));
    json!({
        "nodes": Value::from_iter(nodes),
        "meshes": Value::from_iter(meshes),
        "geometries": Value::from_iter(geometries),
        "cameras": Value::from_iter(scene.cameras.iter().map(camera)),
        "lights": Value::from_iter(scene.lights.iter().map(light)),
        "skins": Value::from_iter(skins),
        "clips": Value::from_iter(clips),
        "properties": properties(scene, Owner::Scene),
        "material_properties": Value::from_iter(of_materials),
    })
}

/// How many nodes have each mesh.
pub(super) fn instance_counts(scene: &SceneData) -> Vec<usize> {
    let mut counts = vec![0; scene.meshes.len()];
    scene.nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| counts[mesh] += 1);
    counts
}

fn camera(camera: &Camera) -> Value {
    let mut json = match camera.projection {
        Projection::Perspective { vertical_angle, aspect } => {
            json!({ "kind": "perspective", "vertical_angle": decimal(vertical_angle), "aspect": decimal(aspect) })
        }
        Projection::Orthographic { half_width, half_height } => {
            json!({ "kind": "orthographic", "half_width": decimal(half_width), "half_height": decimal(half_height) })
        }
    };
    (json["name"], json["node"]) = (camera.name.clone().into(), camera.node.into());
    (json["near"], json["far"]) = (decimal(camera.near).into(), decimal(camera.far).into());
    (json["forward"], json["up"]) = (json!(camera.forward.map(decimal)), json!(camera.up.map(decimal)));
    json
}

fn light(light: &Light) -> Value {
    json!({
        "name": light.name,
        "node": light.node,
        "kind": format!("{:?}", light.kind).to_lowercase(),
        "color": light.color.map(decimal),
        "intensity": decimal(light.intensity),
        "range": decimal(light.range),
        "inner_angle": decimal(light.inner_angle),
        "outer_angle": decimal(light.outer_angle),
        "forward": light.forward.map(decimal),
    })
}

/// An object, which is empty if there are none.
pub(super) fn properties(scene: &SceneData, owner: Owner) -> Value {
    Value::Object(items(scene.properties.get(&owner).map_or(&[], Vec::as_slice), 0).collect())
}

/// Printing JSON recurses, so what lies deeper than a glTF's `extras` can is shown as nothing.
const DEEPEST: usize = 120;

fn items<'a>(mut all: &'a [Property], depth: usize) -> impl Iterator<Item = (String, Value)> + 'a {
    std::iter::from_fn(move || {
        let Property { name, value } = all.split_off_first()?;
        Some((name.to_string(), self::value(value, all.split_off(..value.inside())?, depth)))
    })
}

fn value(value: &PropertyValue, inside: &[Property], depth: usize) -> Value {
    match value {
        PropertyValue::Flag(flag) => (*flag).into(),
        PropertyValue::Integer(integer) => (*integer).into(),
        PropertyValue::Number(number) => (*number).into(),
        PropertyValue::Text(text) => text.clone().into(),
        PropertyValue::List(_) if depth < DEEPEST => items(inside, depth + 1).map(|(_, item)| item).collect(),
        PropertyValue::Group(_) if depth < DEEPEST => Value::Object(items(inside, depth + 1).collect()),
        _ => Value::Null,
    }
}
