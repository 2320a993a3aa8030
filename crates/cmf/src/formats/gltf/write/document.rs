//! A GLB in the making.

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Arc;

use cmf_runtime::{Image, Material};
use foldhash::HashSet;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::items::{BufferView, Scene, unless_empty};
use crate::base::error::{Error, Result};
use crate::base::limits::check_name;
use crate::base::memory::{self, Buffer};
use crate::base::output::Sink;
use crate::formats::gltf::glb::{BINARY_CHUNK, JSON_CHUNK, MAGIC};
use crate::formats::gltf::losses::LIGHTS;
use crate::formats::gltf::write_material::Materials;
use crate::formats::shared::signature::SIGNATURE;
use crate::options::Loss;

/// One of the file's lists. It is text from the start, since a model may have a million parts.
#[derive(Default)]
pub(super) struct List {
    text: Buffer,
    len: usize,
}

impl List {
    /// Returns the item's number.
    pub(super) fn add(&mut self, item: impl Serialize) -> Result<usize> {
        self.text.write_all(if self.len == 0 { b"[" } else { b"," })?;
        serde_json::to_writer(&mut self.text, &item).map_err(std::io::Error::from)?;
        self.len += 1;
        Ok(self.len - 1)
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }
}

/// What a buffer view holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    /// With their stride.
    Vertices(usize),
    Indices,
    Image,
    SparseValues,
    InverseBinds,
    Keys,
}

/// Writes a view's bytes once the JSON is out, so that large ones are never held.
pub(super) type Put<'a> = Box<dyn FnOnce(&mut Sink) -> Result<()> + 'a>;

struct View<'a> {
    usage: Usage,
    len: u64,
    put: Option<Put<'a>>,
    /// Those of a view that small pieces share.
    bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Document<'a> {
    pub(super) nodes: List,
    pub(super) meshes: List,
    pub(super) accessors: List,
    pub(super) skins: List,
    pub(super) animations: List,
    pub(super) cameras: List,
    pub(super) lights: List,
    pub(super) extensions: BTreeSet<&'static str>,
    pub(super) losses: BTreeSet<Loss>,
    /// Materials, textures, samplers and images.
    looks: [List; 4],
    views: Vec<View<'a>>,
    /// The numbers of the views that small pieces share.
    pools: Vec<usize>,
}

impl<'a> Document<'a> {
    /// Adds a view of `len` bytes, and returns its number.
    pub(super) fn view(&mut self, usage: Usage, len: u64, put: Put<'a>) -> Result<usize> {
        memory::push(&mut self.views, View { usage, len, put: Some(put), bytes: Vec::new() })?;
        Ok(self.views.len() - 1)
    }

    /// Copies `values` to the end of a view that others of their usage share. Returns that, and where they begin.
    pub(super) fn append<T: bytemuck::NoUninit>(&mut self, usage: Usage, values: &[T]) -> Result<(usize, usize)> {
        let number = match self.pools.iter().find(|&&view| self.views[view].usage == usage) {
            Some(&known) => known,
            None => {
                self.pools.push(self.views.len());
                memory::push(&mut self.views, View { usage, len: 0, put: None, bytes: Vec::new() })?;
                self.views.len() - 1
            }
        };
        let view = &mut self.views[number];
        let offset = view.bytes.len().next_multiple_of(4);
        memory::pad(&mut view.bytes, offset, 0)?;
        memory::extend(&mut view.bytes, bytemuck::cast_slice(values))?;
        view.len = view.bytes.len() as u64;
        Ok((number, offset))
    }

    /// Adds the images and all materials, for meshes that have `uv_sets`. `extras` gets each material's number and
    /// the extras that it has so far, and may give others in their place.
    pub(super) fn add_materials(
        &mut self,
        (all, images): (&[Material], &'a [Arc<Image<'static>>]),
        uv_sets: usize,
        broken: &HashSet<String>,
        extras: impl Fn(usize, &Json) -> Result<Option<Box<RawValue>>>,
    ) -> Result<()> {
        #[derive(Serialize)]
        struct WithExtras {
            #[serde(flatten)]
            rest: Json,
            extras: Box<RawValue>,
        }
        let mut materials = Materials::new(images, uv_sets, broken, self.views.len());
        for image in images {
            self.view(Usage::Image, image.bytes.len() as u64, Box::new(|sink| sink.put(&image.bytes)))?;
        }
        let [list, lists @ ..] = &mut self.looks;
        for (number, material) in all.iter().enumerate() {
            let mut json = materials.material(material);
            match extras(number, &json["extras"])? {
                Some(extras) => {
                    json.as_object_mut().and_then(|own| own.remove("extras"));
                    list.add(WithExtras { rest: json, extras })?
                }
                None => list.add(json)?,
            };
        }
        // The reader would refuse the file.
        materials.images.items.iter().filter_map(|image| image["uri"].as_str()).try_for_each(check_name)?;
        for (list, own) in lists.iter_mut().zip([materials.textures, materials.samplers, materials.images]) {
            own.items.into_iter().try_for_each(|item| list.add(item).map(drop))?;
        }
        self.extensions.extend(materials.extensions);
        self.losses.extend(materials.losses);
        Ok(())
    }

    /// Writes the file, whose one scene has these `roots`. Returns what it cannot hold.
    pub(super) fn finish(self, roots: &[usize], extras: Option<Box<RawValue>>, sink: &mut Sink) -> Result<Vec<Loss>> {
        let [mut scenes, mut views, mut buffers, mut extensions] = <[List; 4]>::default();
        scenes.add(Scene { extras, name: Some("Scene"), nodes: unless_empty(roots) })?;
        let data = self.views.iter().try_fold(0, |end: u64, view| {
            let start = end.next_multiple_of(4);
            views.add(view.item(start)).map(|_| start + view.len)
        })?;
        if data > 0 {
            buffers.add(json!({"byteLength": data}))?;
        }
        self.extensions.iter().try_for_each(|name| extensions.add(name).map(drop))?;

        let [materials, textures, samplers, images] = &self.looks;
        let lists = [
            ("scenes", &scenes),
            ("nodes", &self.nodes),
            ("meshes", &self.meshes),
            ("skins", &self.skins),
            ("animations", &self.animations),
            ("cameras", &self.cameras),
            ("accessors", &self.accessors),
            ("bufferViews", &views),
            ("buffers", &buffers),
            ("materials", materials),
            ("textures", textures),
            ("samplers", samplers),
            ("images", images),
            ("extensionsUsed", &extensions),
        ];
        let head = format!(r#"{{"asset":{{"generator":"{SIGNATURE}","version":"2.0"}},"scene":0"#);
        let mut json = vec![head.as_bytes()];
        // glTF forbids an empty list.
        for (name, list) in lists.into_iter().filter(|(_, list)| list.len > 0) {
            json.extend([&b",\""[..], name.as_bytes(), b"\":", &list.text.0, b"]"]);
        }
        if self.lights.len > 0 {
            json.extend([
                &br#","extensions":{""#[..],
                LIGHTS.as_bytes(),
                br#"":{"lights":"#,
                &self.lights.text.0,
                b"]}}",
            ]);
        }
        json.push(b"}");
        write_chunks(&json, self.views, data.next_multiple_of(4), sink)?;
        Ok(Vec::from_iter(self.losses))
    }
}

impl View<'_> {
    fn item(&self, offset: u64) -> BufferView {
        let (byte_stride, target) = match self.usage {
            Usage::Vertices(stride) => (Some(stride), Some(34962)),
            Usage::Indices => (None, Some(34963)),
            _ => (None, None),
        };
        BufferView { buffer: Some(0), byte_length: Some(self.len), byte_offset: Some(offset), byte_stride, target }
    }
}

/// `data` is the size of all views, with their padding.
fn write_chunks(json: &[&[u8]], views: Vec<View>, data: u64, sink: &mut Sink) -> Result<()> {
    let padding = |len: u64| (len.next_multiple_of(4) - len) as usize;
    let text: u64 = json.iter().map(|piece| piece.len() as u64).sum();
    let padded = text.next_multiple_of(4);
    let Ok(total) = u32::try_from(20 + padded + if data > 0 { 8 + data } else { 0 }) else {
        return Err(Error::limit("the model is too large for GLB, which holds at most 4 GiB"));
    };
    sink.expect(total.into());
    sink.put(&[*MAGIC, 2u32.to_le_bytes(), total.to_le_bytes(), (padded as u32).to_le_bytes(), *JSON_CHUNK])?;
    json.iter().try_for_each(|piece| sink.put(piece))?;
    sink.put(&b"   "[..padding(text)])?;
    if data > 0 {
        sink.put(&[(data as u32).to_le_bytes(), *BINARY_CHUNK])?;
    }
    for view in views {
        match view.put {
            Some(put) => put(sink)?,
            None => sink.put(&view.bytes)?,
        }
        sink.put(&[0u8; 3][..padding(view.len)])?;
    }
    Ok(())
}
