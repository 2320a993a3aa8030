//! Values that an artist gave names to, such as an enemy's hit points.

use std::borrow::Cow;

/// What has properties.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Owner {
    /// The whole scene.
    Scene,
    /// The node with this number.
    Node(usize),
    /// The mesh with this number.
    Mesh(usize),
    /// The material with this number.
    Material(usize),
}

/// One of an owner's properties. In a list of them, what is inside one follows it, so nothing recurses.
#[derive(Debug, Clone, PartialEq)]
pub struct Property<'a> {
    /// Its name. The items of a list have none.
    pub name: Cow<'a, str>,
    /// Its value.
    pub value: PropertyValue<'a>,
}

/// The value of a [`Property`].
#[derive(Debug, Clone, PartialEq)]
pub enum PropertyValue<'a> {
    /// Nothing.
    Null,
    /// On or off.
    Flag(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Number(f64),
    /// Text.
    Text(Cow<'a, str>),
    /// Items with no names. So many of the properties that follow are inside it, at any depth.
    List(usize),
    /// The same with names.
    Group(usize),
}

impl PropertyValue<'_> {
    /// Its value if it is a number of either kind. A flag counts as 0 or 1.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Flag(flag) => Some(flag.into()),
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Its value if it is text.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// How many of the properties that follow are inside it.
    pub fn inside(&self) -> usize {
        if let Self::List(count) | Self::Group(count) = *self { count } else { 0 }
    }
}
