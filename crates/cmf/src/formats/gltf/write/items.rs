//! The JSON objects that a file may have millions of. Names are the specification's.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

/// Accessors by the name of their attribute.
pub(super) type Attributes = BTreeMap<&'static str, usize>;

/// Declares objects whose properties are left out while they are `None`.
macro_rules! objects {
    ($($name:ident $(<$life:lifetime>)? { $($field:ident: $type:ty,)* })*) => {$(
        #[derive(Serialize, Default)]
        #[serde(rename_all = "camelCase")]
        pub(super) struct $name $(<$life>)? {
            $(#[serde(skip_serializing_if = "Option::is_none")] pub(super) $field: Option<$type>,)*
        }
    )*};
}

objects! {
    Scene<'a> {
        extras: Box<RawValue>,
        name: &'a str,
        nodes: &'a [usize],
    }
    Node<'a> {
        camera: usize,
        children: &'a [usize],
        extensions: Json,
        extras: Box<RawValue>,
        mesh: usize,
        name: &'a str,
        rotation: [f32; 4],
        scale: [f32; 3],
        skin: usize,
        translation: [f32; 3],
        weights: Vec<f32>,
    }
    Mesh<'a> {
        extras: Box<RawValue>,
        name: &'a str,
        primitives: Vec<Primitive<'a>>,
    }
    Primitive<'a> {
        attributes: Attributes,
        indices: usize,
        material: usize,
        targets: &'a [Attributes],
    }
    Accessor {
        buffer_view: usize,
        byte_offset: usize,
        component_type: usize,
        count: usize,
        max: Vec<f64>,
        min: Vec<f64>,
        sparse: Json,
        r#type: &'static str,
    }
    BufferView {
        buffer: usize,
        byte_length: u64,
        byte_offset: u64,
        byte_stride: usize,
        target: u32,
    }
}

impl Accessor {
    /// Of `count` items of `width` components, with no data yet.
    pub(super) fn new(component: usize, width: usize, count: usize) -> Self {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        Self { component_type: Some(component), count: Some(count), r#type: Some(kind), ..Self::default() }
    }

    pub(super) fn at(self, (view, offset): (usize, usize)) -> Self {
        Self { buffer_view: Some(view), byte_offset: Some(offset), ..self }
    }

    /// As doubles, since readers compare these with the floats in the buffer.
    pub(super) fn between(self, min: &[f32], max: &[f32]) -> Self {
        let [min, max] = [min, max].map(|bound| Some(bound.iter().map(|&x| x.into()).collect()));
        Self { min, max, ..self }
    }
}

/// glTF forbids an empty list, and an empty name says nothing.
pub(super) fn unless_empty<T: AsRef<[U]> + ?Sized, U>(list: &T) -> Option<&T> {
    (!list.as_ref().is_empty()).then_some(list)
}
