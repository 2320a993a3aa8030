//! Small glTF files, made to order.

use serde_json::{Value, json};

pub const BYTE: u32 = 5120;
pub const UNSIGNED_BYTE: u32 = 5121;
pub const UNSIGNED_SHORT: u32 = 5123;
pub const FLOAT: u32 = 5126;

pub struct File {
    pub json: Value,
    pub data: Vec<u8>,
}

impl File {
    /// One node with one triangle in the XY plane, whose positions are accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut file = Self { json, data: Vec::new() };
        file.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds an item to a list, and returns its index.
    pub fn add(&mut self, list: &str, item: Value) -> Value {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        (list.len() - 1).into()
    }

    pub fn view<T: bytemuck::Pod>(&mut self, items: &[T]) -> Value {
        let view = json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": size_of_val(items)});
        self.data.extend(bytemuck::cast_slice(items));
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, items: &[T]) -> Value {
        let view = self.view(items);
        self.add(
            "accessors",
            json!({"bufferView": view, "type": kind, "componentType": component, "count": items.len()}),
        )
    }

    pub fn floats<const N: usize>(&mut self, kind: &str, items: &[[f32; N]]) -> Value {
        self.accessor(kind, FLOAT, items)
    }

    /// Adds a clip with one channel, which moves node 0.
    pub fn clip(&mut self, name: &str, path: &str, times: &[f32], output: Value) {
        let samplers = json!([{"input": self.accessor("SCALAR", FLOAT, times), "output": output}]);
        let channels = json!([{"sampler": 0, "target": {"node": 0, "path": path}}]);
        self.add("animations", json!({"name": name, "channels": channels, "samplers": samplers}));
    }

    pub fn glb(&self) -> Vec<u8> {
        self.glb_with(self.json.to_string())
    }

    /// With `text` in the place of the string "~", for what a `Value` would sort or refuse.
    pub fn spelled(&self, text: &str) -> Vec<u8> {
        self.glb_with(self.json.to_string().replace(r#""~""#, text))
    }

    fn glb_with(&self, json: String) -> Vec<u8> {
        let mut json = json.into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [total, text, data] =
            [28 + json.len() + self.data.len(), json.len(), self.data.len()].map(|len| (len as u32).to_le_bytes());
        [&b"glTF\x02\0\0\0"[..], &total, &text, b"JSON", &json, &data, b"BIN\0", &self.data].concat()
    }

    pub fn load(&self) -> cmf::Result<cmf::Loaded> {
        cmf::load_bytes(&self.glb(), &Default::default())
    }

    pub fn load_scene(&self) -> cmf::Result<cmf::LoadedScene> {
        cmf::load_scene(cmf::Source::Bytes(&self.glb()), &Default::default())
    }

    pub fn mesh(&self) -> cmf::Mesh {
        self.load().unwrap().mesh
    }
}
