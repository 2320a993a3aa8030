//! An object's `extras` as properties.

use cmf_runtime::scene::{Property, PropertyValue};
use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::tokens::{Token, tokens, unquoted};
use crate::base::error::Result;
use crate::base::memory;

/// Where a mesh's extras hold the names of its morph targets, by a custom that the specification mentions.
pub(super) const TARGET_NAMES: &str = "targetNames";

/// They stay text until they are wanted, which also keeps their order.
#[derive(Deserialize, Default)]
#[serde(transparent)]
pub(super) struct Extras(Option<Box<RawValue>>);

impl Extras {
    fn text(&self) -> &str {
        self.0.as_deref().map_or("", RawValue::get)
    }

    /// To look up keys that we know.
    pub(super) fn value(&self) -> Json {
        self.0.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    /// The tokens of the members, without those whose key `is_taken`. What is no object is one member.
    fn members(&self, is_taken: impl Fn(&str) -> bool) -> impl Iterator<Item = Token<'_>> {
        let text = self.text();
        let inside = text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(text);
        let (mut depth, mut is_kept) = (0, true);
        tokens(inside).filter(move |token| {
            if depth == 0 {
                is_kept = !token.key.is_some_and(|key| is_taken(&unquoted(key)));
            }
            depth += isize::from(token.opens()) - isize::from(token.closes());
            is_kept
        })
    }

    pub(super) fn has_any(&self) -> bool {
        self.has_besides(|_| false)
    }

    pub(super) fn has_besides(&self, is_taken: impl Fn(&str) -> bool) -> bool {
        self.0.is_some() && self.members(is_taken).next().is_some()
    }

    pub(super) fn properties(&self) -> Result<Vec<Property<'static>>> {
        if self.0.is_some() { self.properties_besides(|_| false) } else { Ok(Vec::new()) }
    }

    pub(super) fn properties_besides(&self, is_taken: impl Fn(&str) -> bool) -> Result<Vec<Property<'static>>> {
        let (mut all, mut open) = (Vec::<Property>::new(), Vec::<usize>::new());
        for token in self.members(is_taken) {
            if let Some(start) = open.pop_if(|_| token.closes()) {
                let inside = all.len() - start - 1;
                all[start].value = if token.text == "]" { PropertyValue::List } else { PropertyValue::Group }(inside);
                continue;
            }
            if token.opens() {
                memory::push(&mut open, all.len())?;
            }
            let name = memory::string(&unquoted(token.key.unwrap_or_default()))?;
            memory::push(&mut all, Property { name: name.into(), value: value(token.text)? })?;
        }
        Ok(all)
    }
}

fn value(word: &str) -> Result<PropertyValue<'static>> {
    Ok(match word {
        "null" | "[" | "{" => PropertyValue::Null,
        "true" | "false" => PropertyValue::Flag(word == "true"),
        _ if let Ok(integer) = word.parse() => PropertyValue::Integer(integer),
        _ if let Some(number) = word.parse().ok().filter(|x: &f64| x.is_finite()) => PropertyValue::Number(number),
        // A number past the range of doubles is kept as text too.
        _ => PropertyValue::Text(memory::string(&unquoted(word))?.into()),
    })
}
