//! Levels as GLB: many instances of a few meshes, and many meshes.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::cached;
use super::shapes::{self, Faces, Shape, noise};

const KIT: usize = 6;
const GROUP: usize = 100;

/// Named nodes in groups, which draw the meshes of a kit.
pub fn instances(count: usize) -> Result<PathBuf> {
    cached(&format!("instances-{count}.glb"), |path| Glb::kit().write_nodes(count, |node| node % KIT, path))
}

/// The same through `EXT_mesh_gpu_instancing`.
pub fn gpu_instances(count: usize) -> Result<PathBuf> {
    cached(&format!("gpu-instances-{count}.glb"), |path| {
        let mut glb = Glb::kit();
        let nodes = Vec::from_iter((0..KIT).map(|mesh| {
            let (places, turns): (Vec<_>, Vec<_>) = (mesh..count).step_by(KIT).map(placement).unzip();
            let attributes = json!({"TRANSLATION": glb.floats(&places), "ROTATION": glb.floats(&turns)});
            json!({"mesh": mesh, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}})
        }));
        let scenes = json!([{"nodes": Vec::from_iter(0..KIT)}]);
        glb.write(json!({"nodes": nodes, "scenes": scenes, "extensionsUsed": ["EXT_mesh_gpu_instancing"]}), path)
    })
}

/// Named nodes in groups, each with a mesh that no other has.
pub fn meshes(count: usize) -> Result<PathBuf> {
    cached(&format!("meshes-{count}.glb"), |path| {
        let mut glb = Glb::default();
        for mesh in 0..count {
            let mut shape = shapes::textured(10, 10, Faces::Triangles);
            for (at, x) in shape.positions.as_flattened_mut().iter_mut().enumerate() {
                *x *= 1.0 + 0.05 * noise(1000 * mesh + at);
            }
            glb.add_mesh(&shape);
        }
        glb.write_nodes(count, |node| node, path)
    })
}

/// A place near a grid that is a little wider than a mesh, and a turn about the upright.
fn placement(number: usize) -> ([f32; 3], [f32; 4]) {
    let [x, z] = [number % 300, number / 300].map(|cell| 4.0 * cell as f64);
    let [shift_x, lift, shift_z, turn] = [0, 1, 2, 3].map(|part| noise(4 * number + part));
    let (sine, cosine) = (turn * TAU / 2.0).sin_cos();
    ([x + shift_x, lift, z + shift_z].map(|x| x as f32), [0.0, sine as f32, 0.0, cosine as f32])
}

#[derive(Default)]
struct Glb {
    meshes: Vec<Value>,
    accessors: Vec<Value>,
    views: Vec<Value>,
    data: Vec<u8>,
}

impl Glb {
    fn kit() -> Self {
        let mut glb = Self::default();
        (0..KIT).for_each(|mesh| glb.add_mesh(&shapes::textured(10 + 5 * mesh, 12, Faces::Triangles)));
        glb
    }

    /// With a view of its own, as Blender writes it.
    fn accessor<T: bytemuck::Pod>(&mut self, items: &[T], kind: &str, component: u32) -> usize {
        let view = self.views.len();
        self.views.push(json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": size_of_val(items)}));
        self.accessors
            .push(json!({"bufferView": view, "componentType": component, "count": items.len(), "type": kind}));
        self.data.extend(bytemuck::cast_slice(items));
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        view
    }

    fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        self.accessor(items, &format!("VEC{N}"), 5126)
    }

    fn add_mesh(&mut self, shape: &Shape) {
        fn column<const N: usize>(values: &[[f64; N]], vertices: &[[usize; 3]], part: usize) -> Vec<[f32; N]> {
            vertices.iter().map(|vertex| values[vertex[part]].map(|x| x as f32)).collect()
        }
        let (mut numbers, mut vertices) = (HashMap::new(), Vec::new());
        let indices = Vec::from_iter(shape.faces.iter().flatten().map(|&corner| {
            *numbers.entry(corner).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u16 - 1
            })
        }));
        let positions = column(&shape.positions, &vertices, 0);
        let position = self.floats(&positions);
        for (name, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            self.accessors[position][name] =
                json!([0, 1, 2].map(|at| positions.iter().map(|own| own[at]).reduce(pick)));
        }
        let (uv, normal) =
            (self.floats(&column(&shape.uvs, &vertices, 1)), self.floats(&column(&shape.normals, &vertices, 2)));
        let attributes = json!({"POSITION": position, "NORMAL": normal, "TEXCOORD_0": uv});
        let primitive =
            json!({"attributes": attributes, "indices": self.accessor(&indices, "SCALAR", 5123), "material": 0});
        self.meshes.push(json!({"name": format!("piece_{}", self.meshes.len()), "primitives": [primitive]}));
    }

    fn write_nodes(self, count: usize, mesh: fn(usize) -> usize, path: &Path) -> Result<()> {
        let objects = (0..count).map(|node| {
            let (name, (translation, rotation)) = (format!("piece_{}.{node:03}", mesh(node)), placement(node));
            json!({"mesh": mesh(node), "name": name, "rotation": rotation, "translation": translation})
        });
        let groups = (0..count).step_by(GROUP).map(|first| {
            json!({"children": Vec::from_iter(first..count.min(first + GROUP)), "name": format!("area_{}", first / GROUP)})
        });
        let nodes = Vec::from_iter(objects.chain(groups));
        self.write(json!({"scenes": [{"nodes": Vec::from_iter(count..nodes.len())}], "nodes": nodes}), path)
    }

    fn write(self, mut root: Value, path: &Path) -> Result<()> {
        (root["asset"], root["scene"]) = (json!({"version": "2.0"}), 0.into());
        (root["meshes"], root["accessors"]) = (self.meshes.into(), self.accessors.into());
        (root["bufferViews"], root["buffers"]) = (self.views.into(), json!([{"byteLength": self.data.len()}]));
        // Without an image, gltfpack would drop the UVs.
        root["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        (root["textures"], root["images"]) = (json!([{"source": 0}]), json!([{"uri": "kit.png"}]));
        std::fs::copy(
            crate::places::repository().join("crates/cmf/tests/cases/grain.png"),
            path.with_file_name("kit.png"),
        )?;
        let mut json = root.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [total, text, data] =
            [28 + json.len() + self.data.len(), json.len(), self.data.len()].map(|len| (len as u32).to_le_bytes());
        Ok(std::fs::write(
            path,
            [&b"glTF\x02\0\0\0"[..], &total, &text, b"JSON", &json, &data, b"BIN\0", &self.data].concat(),
        )?)
    }
}
