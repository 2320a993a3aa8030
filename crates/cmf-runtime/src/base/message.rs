//! Text that names options, which each front end calls by a name of its own.

use std::borrow::Cow;
use std::fmt;

/// An option that a message names. It displays as the flag of the `cmf` command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Setting(&'static str);

impl Setting {
    #[doc(hidden)]
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name, such as `position-bits`.
    pub fn name(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}", self.0)
    }
}

#[derive(Debug, Clone)]
enum Piece {
    Text(Cow<'static, str>),
    Setting(Setting),
}

/// Text and settings in turn. A user's text stays text, whatever it looks like.
#[derive(Debug, Clone, Default)]
pub struct Message(Vec<Piece>);

/// A [`Message`] of texts, settings and other messages: `message![LEVEL, " needs ", COMPRESS]`.
#[doc(hidden)]
#[macro_export]
macro_rules! message {
    ($($piece:expr),+ $(,)?) => { $crate::base::message::Message::default()$(.then($piece))+ };
}

impl Message {
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    pub(super) fn settings(&self) -> impl Iterator<Item = Setting> {
        self.0.iter().filter_map(|piece| if let Piece::Setting(setting) = piece { Some(*setting) } else { None })
    }

    /// The text, safe to print, with each setting as `name` calls it or else as its flag.
    pub(super) fn worded(&self, name: &dyn Fn(Setting) -> Option<String>) -> String {
        String::from_iter(self.0.iter().map(|piece| match piece {
            Piece::Text(text) => super::text::printable(text),
            Piece::Setting(setting) => name(*setting).unwrap_or_else(|| setting.to_string()).into(),
        }))
    }
}

impl From<&'static str> for Message {
    fn from(text: &'static str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text.into())])
    }
}

impl From<Setting> for Message {
    fn from(setting: Setting) -> Self {
        Self(vec![Piece::Setting(setting)])
    }
}
