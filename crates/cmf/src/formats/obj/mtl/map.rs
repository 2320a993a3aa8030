//! A line that names an image: its options and its path.

use std::path::Path;

use cmf_runtime::{Channel, ImageSlot, ImageUse, Material, Wrap};

use crate::formats::Context;
use crate::formats::text::{Cursor, image_path};

pub(super) struct Map {
    /// From the model's folder.
    pub(super) path: String,
    pub(super) options: Options,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Options {
    usage: ImageUse,
    pub(super) channel: Option<Channel>,
    pub(super) bump_scale: Option<f32>,
    /// Whether it changes the image's values, or stirs them.
    pub(super) adjusts: bool,
}

impl Map {
    /// From what follows the keyword. Options may come before the path or after it, and it may hold blanks.
    pub(super) fn read(line: &[u8], library: &[u8], context: &mut Context) -> Option<Self> {
        let (mut rest, mut before) = (line.trim_ascii(), Options::default());
        while let Some(after) = before.read(rest) {
            rest = after;
        }
        let (from_path, mut path, mut options) = (rest, &rest[..0], before);
        while !rest.is_empty() {
            rest = options.read(rest).unwrap_or_else(|| {
                // What seemed to be options was a part of the path.
                let (_, after) = word(rest);
                (path, options) = (from_path[..from_path.len() - after.len()].trim_ascii(), before);
                after
            });
        }
        let path = Some(unquoted(path)).filter(|path| !path.is_empty())?;
        Some(Self { path: image_path(&from_model(path, library, context), context), options })
    }

    pub(super) fn put(&self, material: &mut Material, slot: ImageSlot) {
        let channel = slot.usual_channel().map(|usual| self.options.channel.unwrap_or(usual));
        material.images[slot] = ImageUse { channel: channel.unwrap_or_default(), ..self.options.usage };
        material.textures[slot] = self.path.clone();
    }
}

impl Options {
    /// Takes the option that `text` starts with, if it does, and returns what follows it.
    fn read<'a>(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let (name, text) = word(text.strip_prefix(b"-")?);
        let (value, mut rest) = word(text);
        let mut numbers = |most: usize, mut values: [f32; 3]| {
            values[0] = Cursor::new(0, value).f32()?;
            for value in &mut values[1..most] {
                let (next, after) = word(rest);
                let Some(number) = Cursor::new(0, next).f32() else { break };
                (*value, rest) = (number, after);
            }
            Some(values)
        };
        let transform = &mut self.usage.transform;
        match &name.to_ascii_lowercase()[..] {
            _ if value.is_empty() => return None,
            b"s" => [transform[0], transform[3], _] = numbers(3, [1.0; 3])?,
            b"o" => [transform[4], transform[5], _] = numbers(3, [0.0; 3])?,
            b"t" => self.adjusts |= numbers(3, [0.0; 3])? != [0.0; 3],
            b"mm" => self.adjusts |= numbers(2, [0.0, 1.0, 0.0])? != [0.0, 1.0, 0.0],
            b"bm" => self.bump_scale = Some(numbers(1, [1.0; 3])?[0]),
            b"clamp" => {
                let wrap = if value.eq_ignore_ascii_case(b"on") { Wrap::Clamp } else { Wrap::Repeat };
                (self.usage.wrap_u, self.usage.wrap_v) = (wrap, wrap);
            }
            b"imfchan" => {
                self.channel = Some(match &value.to_ascii_lowercase()[..] {
                    b"g" => Channel::Green,
                    b"b" => Channel::Blue,
                    b"m" | b"a" => Channel::Alpha,
                    // Luminance is asked of grey images.
                    _ => Channel::Red,
                })
            }
            b"blendu" | b"blendv" | b"boost" | b"cc" | b"colorspace" | b"texres" | b"type" => {}
            _ => return None,
        }
        Some(rest)
    }
}

/// The first word, and the text from the next.
fn word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

pub(super) fn unquoted(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name)
}

/// A path starts from its library's folder. If only that finds the image, it starts from the model's, or is
/// cut to its file name.
fn from_model(path: &[u8], library: &[u8], context: &Context) -> Vec<u8> {
    let mut folder = parts(library);
    folder.pop();
    if folder.is_empty() {
        return path.to_vec();
    }
    let own = parts(path);
    let is_absolute = own.first().is_some_and(|first| first.is_empty() || first.contains(&b':'));
    let beside = [&folder[..], &own[own.len().saturating_sub(1)..]].concat().join(&b'/');
    let can_leave = |part: &&&[u8]| !matches!(**part, b"" | b"..");
    let climbs = folder.iter().rev().take_while(can_leave).zip(&own).take_while(|(_, part)| **part == b"..").count();
    let joined = [&folder[..folder.len() - climbs], &own[climbs..]].concat().join(&b'/');
    let proper = if is_absolute { own.join(&b'/') } else { joined };
    let exists = |path: &Vec<u8>| {
        let found = |path| context.side_files.reach.find(Path::new(path)).is_ok_and(|file| file.is_file());
        !context.skips_images && str::from_utf8(path).is_ok_and(found)
    };
    [proper.clone(), own.join(&b'/'), beside].into_iter().find(exists).unwrap_or(proper)
}

fn parts(path: &[u8]) -> Vec<&[u8]> {
    path.split(|byte| b"/\\".contains(byte)).filter(|part| *part != b".").collect()
}
