//! Properties in their table, which is sorted by owner.

use super::graph::Graph;
use super::records::{PropertyRecord, keyed, number};
use super::text::{Text, TextWriter};
use crate::base::error::{Error, Result};
use crate::base::memory;
use crate::scene::{Owner, Property, PropertyValue};

/// The properties of one owner, or those inside one property.
///
/// ```no_run
/// # use cmf_runtime::scene::Owner;
/// # let scene = cmf_runtime::Scene::open(&[], &Default::default())?;
/// let spawn = scene.properties(Owner::Node(scene.find("Spawn_0").unwrap()));
/// let hit_points = spawn.get("hp").and_then(|value| value.number());
/// let speed = spawn.inside("stats").get("speed");
/// # Ok::<(), cmf_runtime::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Properties<'a> {
    records: &'a [PropertyRecord],
    text: &'a Text<'a>,
}

/// A property with what is inside it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PropertyEntry<'a> {
    /// Its name. The items of a list have none.
    pub name: &'a str,
    /// Its value.
    pub value: PropertyValue<'a>,
    /// The items of a list or group.
    pub inside: Properties<'a>,
}

impl<'a> Properties<'a> {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    /// The value of the first that has this name.
    pub fn get(&self, name: &str) -> Option<PropertyValue<'a>> {
        self.iter().find(|entry| entry.name == name).map(|entry| entry.value)
    }

    /// The items of the list or group that has this name. There are none if it is not there.
    pub fn inside(&self, name: &str) -> Self {
        self.iter().find(|entry| entry.name == name).map_or(Self { records: &[], ..*self }, |entry| entry.inside)
    }

    /// Each in the source's order.
    pub fn iter(&self) -> impl Iterator<Item = PropertyEntry<'a>> + use<'a> {
        let Self { mut records, text } = *self;
        std::iter::from_fn(move || {
            let record = records.split_off_first()?;
            let inside = Self { records: records.split_off(..record.inside as usize)?, text };
            Some(PropertyEntry { name: text.at(record.name), value: value(record, text), inside })
        })
    }

    /// All at any depth, each before those inside it.
    pub fn flattened(&self) -> impl ExactSizeIterator<Item = Property<'a>> + use<'a> {
        let text = self.text;
        self.records
            .iter()
            .map(move |record| Property { name: text.at(record.name).into(), value: value(record, text) })
    }
}

const LIST: u32 = 5;
const GROUP: u32 = 6;

/// A kind from a later release reads as nothing.
fn value<'a>(record: &PropertyRecord, text: &'a Text) -> PropertyValue<'a> {
    match record.kind {
        1 => PropertyValue::Flag(record.value != [0; 2]),
        2 => PropertyValue::Integer(bytemuck::cast(record.value)),
        3 => PropertyValue::Number(bytemuck::cast(record.value)),
        4 => PropertyValue::Text(text.at(record.text).into()),
        LIST => PropertyValue::List(record.inside as usize),
        GROUP => PropertyValue::Group(record.inside as usize),
        _ => PropertyValue::Null,
    }
}

pub(super) fn record(owner: Owner, property: &Property, text: &mut TextWriter) -> Result<PropertyRecord> {
    let (kind, value) = match property.value {
        PropertyValue::Null => (0, 0),
        PropertyValue::Flag(flag) => (1, flag.into()),
        PropertyValue::Integer(integer) => (2, integer.cast_unsigned()),
        PropertyValue::Number(number) => (3, number.to_bits()),
        PropertyValue::Text(_) => (4, 0),
        PropertyValue::List(_) => (LIST, 0),
        PropertyValue::Group(_) => (GROUP, 0),
    };
    Ok(PropertyRecord {
        owner: key(owner),
        name: text.add(&property.name)?,
        kind,
        text: text.add(property.value.text().unwrap_or_default())?,
        inside: number(property.value.inside()),
        value: bytemuck::cast(value),
    })
}

fn key(owner: Owner) -> [u32; 2] {
    match owner {
        Owner::Scene => [0, 0],
        Owner::Node(node) => [1, number(node)],
        Owner::Mesh(mesh) => [2, number(mesh)],
        Owner::Material(material) => [3, number(material)],
    }
}

/// `None` for a kind from a later release.
fn owner([kind, number]: [u32; 2]) -> Option<Owner> {
    let number = number as usize;
    [Owner::Scene, Owner::Node(number), Owner::Mesh(number), Owner::Material(number)].get(kind as usize).copied()
}

impl Graph<'_> {
    pub(super) fn properties_of(&self, owner: Owner) -> Properties<'_> {
        let records = &self.properties[keyed(&self.properties, key(owner), |record| record.owner)];
        Properties { records, text: &self.text }
    }

    /// Whatever has properties.
    pub(super) fn owners(&self) -> impl Iterator<Item = Owner> {
        self.properties.chunk_by(|a, b| a.owner == b.owner).filter_map(|own| owner(own[0].owner))
    }

    pub(super) fn has_later_properties(&self) -> bool {
        self.properties.iter().any(|record| record.kind > GROUP || owner(record.owner).is_none())
    }

    pub(super) fn check_properties(&self) -> Result<()> {
        let counts = [1, self.nodes.len(), self.meshes.len(), self.materials.len()];
        let fault = |[kind, number]: [u32; 2], fault| {
            let what = ["the scene", "node", "mesh", "material"].get(kind as usize).unwrap_or(&"owner");
            Err(Error::invalid(format!("the properties of {what} {number} {fault}")))
        };
        let (mut last, mut ends) = (None, Vec::new());
        for own in self.properties.chunk_by(|a, b| a.owner == b.owner) {
            let owner @ [kind, number] = own[0].owner;
            if last.replace(owner) > Some(owner)
                || counts.get(kind as usize).is_some_and(|&count| number as usize >= count)
            {
                return fault(owner, "are out of order, or their owner does not exist");
            }
            // Where each list or group that is still open ends.
            ends.clear();
            for (at, record) in own.iter().enumerate() {
                while ends.pop_if(|end| *end == at).is_some() {}
                let end = (at + 1).saturating_add(record.inside as usize);
                let fits = end <= *ends.last().unwrap_or(&own.len()) && (record.kind >= LIST || record.inside == 0);
                if !fits || !self.text.has(record.name) || !self.text.has(record.text) {
                    return fault(owner, "do not fit inside one another, or lack a text");
                }
                memory::push(&mut ends, end)?;
            }
        }
        Ok(())
    }
}
