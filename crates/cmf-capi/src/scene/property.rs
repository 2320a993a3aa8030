//! Properties, both ways.

#![allow(dead_code, reason = "only C names the enumerators")]

use std::collections::HashSet;
use std::ffi::c_char;
use std::ptr;

use bytemuck::Zeroable;
use cmf::Properties;
use cmf::scene::{Property, PropertyValue};
use cmf_runtime::base::memory::push;

use crate::arguments::{choice, growable, string};
use crate::call::{Failure, Result};
use crate::lender::{Lender, terminated};

/// What a property holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum CMF_PropertyKind {
    /// Nothing.
    CMF_PROPERTY_NULL = 0,
    /// On or off, in CMF_Property::Integer.
    CMF_PROPERTY_FLAG = 1,
    /// A whole number.
    CMF_PROPERTY_INTEGER = 2,
    /// Any other number.
    CMF_PROPERTY_NUMBER = 3,
    /// Text.
    CMF_PROPERTY_TEXT = 4,
    /// Properties with no names.
    CMF_PROPERTY_LIST = 5,
    /// Properties with names.
    CMF_PROPERTY_GROUP = 6,
}

/// A value that an artist gave a name to, from glTF's `extras` or FBX's user properties.
#[repr(C)]
#[derive(Clone, Copy, Zeroable)]
pub struct CMF_Property {
    /// `sizeof(CMF_Property)`.
    pub StructSize: u32,
    /// A #CMF_PropertyKind.
    pub Kind: u32,
    /// Its name, which is empty in a list. When writing, NULL stands for "".
    pub Name: *const c_char,
    /// Its text, which is empty for other kinds. When writing, NULL stands for "".
    pub Text: *const c_char,
    /// Its whole number, or for a flag 0 or 1.
    pub Integer: i64,
    /// Its number. When reading, an integer or a flag is here too.
    pub Number: f64,
    /// The first in its list or group, or NULL.
    pub Inside: *const CMF_Property,
    /// The one after it, or NULL.
    pub Next: *const CMF_Property,
}

impl CMF_Property {
    /// With no links yet. It points to the texts of an open scene.
    fn new(Property { name, value }: &Property) -> Self {
        use CMF_PropertyKind::*;
        let (kind, Integer) = match *value {
            PropertyValue::Null => (CMF_PROPERTY_NULL, 0),
            PropertyValue::Flag(flag) => (CMF_PROPERTY_FLAG, flag.into()),
            PropertyValue::Integer(integer) => (CMF_PROPERTY_INTEGER, integer),
            PropertyValue::Number(_) => (CMF_PROPERTY_NUMBER, 0),
            PropertyValue::Text(_) => (CMF_PROPERTY_TEXT, 0),
            PropertyValue::List(_) => (CMF_PROPERTY_LIST, 0),
            PropertyValue::Group(_) => (CMF_PROPERTY_GROUP, 0),
        };
        Self {
            StructSize: size_of::<Self>() as u32,
            Kind: kind as u32,
            Name: terminated(name),
            Text: terminated(value.text().unwrap_or_default()),
            Integer,
            Number: value.number().unwrap_or(0.0),
            ..Self::zeroed()
        }
    }

    /// With nothing inside yet, under the contract of [`crate::arguments`].
    unsafe fn read(&self) -> Result<Property<'static>> {
        use CMF_PropertyKind::*;
        const KINDS: [CMF_PropertyKind; 7] = [
            CMF_PROPERTY_NULL,
            CMF_PROPERTY_FLAG,
            CMF_PROPERTY_INTEGER,
            CMF_PROPERTY_NUMBER,
            CMF_PROPERTY_TEXT,
            CMF_PROPERTY_LIST,
            CMF_PROPERTY_GROUP,
        ];
        // SAFETY: the same contract.
        let text = |text| unsafe { string(text, "a property's name or text") };
        let value = match choice(self.Kind, &KINDS, "a property's Kind")? {
            CMF_PROPERTY_NULL => PropertyValue::Null,
            CMF_PROPERTY_FLAG => PropertyValue::Flag(self.Integer != 0),
            CMF_PROPERTY_INTEGER => PropertyValue::Integer(self.Integer),
            CMF_PROPERTY_NUMBER => PropertyValue::Number(self.Number),
            CMF_PROPERTY_TEXT => PropertyValue::Text(text(self.Text)?.into()),
            CMF_PROPERTY_LIST => PropertyValue::List(0),
            CMF_PROPERTY_GROUP => PropertyValue::Group(0),
        };
        Ok(Property { name: text(self.Name)?.into(), value })
    }
}

/// The first of an open scene's `properties`.
pub(super) fn lend_properties(properties: Properties, lender: &mut Lender) -> Result<*const CMF_Property> {
    let (all, count) = (properties.flattened(), properties.flattened().len());
    let first = lender.room_for::<CMF_Property>(count)?;
    let link = |to: usize, end: usize| if to < end { first.wrapping_add(to).cast_const() } else { ptr::null() };
    // Where each list or group that is still open ends.
    let mut ends = Vec::new();
    for (at, property) in all.enumerate() {
        while ends.pop_if(|end| *end == at).is_some() {}
        let after = at + 1 + property.value.inside();
        let (Inside, Next) = (link(at + 1, after), link(after, *ends.last().unwrap_or(&count)));
        // SAFETY: there is room for all.
        unsafe { first.add(at).write(CMF_Property { Inside, Next, ..CMF_Property::new(&property) }) };
        push(&mut ends, after)?;
    }
    Ok(first)
}

/// A copy of `next` with all that it leads to, under the contract of [`crate::arguments`].
pub(super) unsafe fn read_properties(mut next: *const CMF_Property) -> Result<Vec<Property<'static>>> {
    let (mut all, mut seen) = (Vec::<Property>::new(), HashSet::new());
    // Each property that may still get more inside it, with the one that comes after it.
    let mut open = Vec::new();
    loop {
        while next.is_null() {
            let Some((at, after)) = open.pop() else { return Ok(all) };
            let count = all.len() - at - 1;
            if let Property { value: PropertyValue::List(inside) | PropertyValue::Group(inside), .. } = &mut all[at] {
                *inside = count;
            } else if count > 0 {
                return Err(Failure::argument("only a list or a group can have properties Inside"));
            }
            next = after;
        }
        seen.try_reserve(1).map_err(cmf::Error::from)?;
        if !seen.insert(next) {
            return Err(Failure::argument("Next and Inside lead to the same property twice"));
        }
        // SAFETY: the same contract.
        let given = unsafe { growable(next, "Property") }?;
        push(&mut open, (all.len(), given.Next))?;
        // SAFETY: the same contract.
        push(&mut all, unsafe { given.read() }?)?;
        next = given.Inside;
    }
}
