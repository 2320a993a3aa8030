//! User properties.

use cmf_runtime::scene::{Property, PropertyValue};
use ufbx::{Prop, PropFlags, PropType, Props};

use crate::base::error::Result;
use crate::base::memory;
use crate::formats::Context;
use crate::options::Loss;

/// What Maya, 3ds Max and MotionBuilder note for themselves, and mark as the user's.
const BOOKKEEPING: [&str; 5] =
    ["currentUVSet", "DefaultAttributeIndex", "filmboxTypeID", "lockInfluenceWeights", "MaxHandle"];

fn users(props: &Props) -> impl Iterator<Item = &Prop> {
    props.props.iter().filter(|prop| prop.flags.has_any(PropFlags::USER_DEFINED) && !BOOKKEEPING.contains(&&*prop.name))
}

pub(super) fn has_any(props: &Props) -> bool {
    users(props).next().is_some()
}

/// Those of each of `all` in turn.
pub(super) fn read<'a>(
    all: impl IntoIterator<Item = &'a Props>,
    context: &mut Context,
) -> Result<Vec<Property<'static>>> {
    let mut list = Vec::new();
    for prop in all.into_iter().flat_map(users) {
        let ufbx::Vec4 { x, y, z, w } = prop.value_vec4;
        let has = |flag| prop.flags.has_any(flag);
        let widths = [(PropFlags::VALUE_VEC2, 2), (PropFlags::VALUE_VEC3, 3), (PropFlags::VALUE_VEC4, 4)];
        let width = widths.into_iter().find(|&(flag, _)| has(flag)).map(|(_, width)| width);
        // An enum is a number, and then its choices.
        let choice = usize::try_from(prop.value_int).ok().and_then(|number| prop.value_str.split('~').nth(number));
        let value = match (prop.type_, width) {
            _ if &*prop.name == "UDP3DSMAX" => {
                add_lines(&mut list, &prop.value_str)?;
                continue;
            }
            (PropType::Blob, _) => {
                context.leave_out(Loss::OfScene("binary properties"));
                continue;
            }
            (PropType::Boolean, _) => PropertyValue::Flag(prop.value_int != 0),
            (PropType::Integer, _) => match choice.filter(|choice| !choice.is_empty()) {
                Some(choice) => text(choice)?,
                None => PropertyValue::Integer(prop.value_int),
            },
            (PropType::Number, _) => number(x),
            (_, Some(width)) => {
                add_numbers(&mut list, &prop.name, [x, y, z, w].into_iter().take(width))?;
                continue;
            }
            _ if has(PropFlags::VALUE_REAL) => number(x),
            _ if has(PropFlags::VALUE_STR) => text(&prop.value_str)?,
            _ => PropertyValue::Null,
        };
        add(&mut list, &prop.name, value)?;
    }
    Ok(list)
}

pub(super) fn add_numbers(
    list: &mut Vec<Property<'static>>,
    name: &str,
    mut numbers: impl ExactSizeIterator<Item = f64>,
) -> Result<()> {
    add(list, name, PropertyValue::List(numbers.len()))?;
    numbers.try_for_each(|item| add(list, "", number(item)))
}

/// 3ds Max keeps an object's properties as one text, with lines of `name = value`. A name alone is a flag.
fn add_lines(list: &mut Vec<Property<'static>>, lines: &str) -> Result<()> {
    let lines = lines.split(['\r', '\n']).flat_map(|line| line.split("&cr;&lf;"));
    for line in lines.filter(|line| !line.trim().is_empty()) {
        let (name, written) = line.split_once('=').map_or((line, "true"), |(name, value)| (name, value.trim()));
        let value = match (written.parse(), written.parse::<f64>(), written.to_ascii_lowercase().parse()) {
            (Ok(integer), ..) => PropertyValue::Integer(integer),
            (_, Ok(real), _) if real.is_finite() => PropertyValue::Number(real),
            (.., Ok(flag)) => PropertyValue::Flag(flag),
            _ => text(written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(written))?,
        };
        add(list, name.trim(), value)?;
    }
    Ok(())
}

fn add(list: &mut Vec<Property<'static>>, name: &str, value: PropertyValue<'static>) -> Result<()> {
    memory::push(list, Property { name: memory::string(name)?.into(), value })
}

fn number(number: f64) -> PropertyValue<'static> {
    if number.is_finite() { PropertyValue::Number(number) } else { PropertyValue::Null }
}

fn text(text: &str) -> Result<PropertyValue<'static>> {
    Ok(PropertyValue::Text(memory::string(text)?.into()))
}
