//! Properties as `extras`.

use std::io::Write;

use cmf_runtime::scene::{Owner, Property, PropertyValue, SceneData};
use serde::Serialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::base::error::{Error, Result};
use crate::base::memory::{self, Buffer};

pub(super) fn properties_of(scene: &SceneData, owner: Owner) -> &[Property<'static>] {
    scene.properties.get(&owner).map_or(&[], Vec::as_slice)
}

/// The properties in their order, and then the members of `ours`. `None` if there are neither.
pub(super) fn extras(properties: &[Property], ours: &Json) -> Result<Option<Box<RawValue>>> {
    let ours = ours.as_object();
    if properties.is_empty() && ours.is_none() {
        return Ok(None);
    }
    // Extras that were no object go back as they came.
    let is_bare = ours.is_none()
        && properties[0].name.is_empty()
        && properties[0].value.inside() + 1 == properties.len()
        && !matches!(properties[0].value, PropertyValue::Group(_) | PropertyValue::Null);
    let mut text = Text(Buffer::default());
    text.put(if is_bare { "" } else { "{" })?;
    // Where each list or group that is still open ends, and whether it is a group.
    let mut open = Vec::<(usize, bool)>::new();
    for (at, Property { name, value }) in properties.iter().enumerate() {
        text.begin(open.last().map_or(!is_bare, |&(_, is_group)| is_group).then_some(name))?;
        match *value {
            PropertyValue::Null => text.put("null")?,
            PropertyValue::Flag(flag) => text.value(flag)?,
            PropertyValue::Integer(integer) => text.value(integer)?,
            PropertyValue::Number(number) => text.value(number)?,
            PropertyValue::Text(ref own) => text.value(own)?,
            PropertyValue::List(inside) | PropertyValue::Group(inside) => {
                let is_group = matches!(value, PropertyValue::Group(_));
                text.put(if is_group { "{" } else { "[" })?;
                memory::push(&mut open, (at + inside, is_group))?;
            }
        }
        while let Some((_, is_group)) = open.pop_if(|(last, _)| *last == at) {
            text.put(if is_group { "}" } else { "]" })?;
        }
    }
    for (key, value) in ours.into_iter().flatten() {
        text.begin(Some(key))?;
        text.value(value)?;
    }
    text.put(if is_bare { "" } else { "}" })?;
    serde_json::from_slice(&text.0.0).map_err(|error| Error::invalid(format!("properties are not JSON: {error}")))
}

struct Text(Buffer);

impl Text {
    fn put(&mut self, text: &str) -> Result<()> {
        Ok(self.0.write_all(text.as_bytes())?)
    }

    fn value(&mut self, value: impl Serialize) -> Result<()> {
        Ok(serde_json::to_writer(&mut self.0, &value).map_err(std::io::Error::from)?)
    }

    /// What comes before a value.
    fn begin(&mut self, key: Option<&str>) -> Result<()> {
        self.put(if matches!(self.0.0.last(), None | Some(b'{' | b'[')) { "" } else { "," })?;
        key.map_or(Ok(()), |key| self.value(key).and_then(|()| self.put(":")))
    }
}
