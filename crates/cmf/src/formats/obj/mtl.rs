//! Reading material libraries.

use foldhash::{HashMap, HashSet};

use crate::base::error::{ErrorKind, Result};
use crate::base::memory;
use crate::formats::Context;
use crate::formats::text::{Cursor, Text, escaped, image_path};
use crate::mesh::{Material, listed};

/// Fills in the `materials` that faces use, from the files that the `mtllib` lines name.
pub(super) fn read_libraries(
    lines: &[Vec<u8>],
    numbers: &HashMap<Vec<u8>, usize>,
    materials: &mut [Material],
    context: &mut Context,
) -> Result<()> {
    let (mut seen, mut has_all_libraries) = (HashSet::default(), true);
    let mut defined = memory::zeroed::<bool>(materials.len())?;
    for line in lines.iter().filter(|line| !line.is_empty() && seen.insert(*line)) {
        let mut read = |name: &[u8]| read_library(unquoted(name), numbers, materials, &mut defined, context);
        let error = match read(line) {
            Ok(()) => continue,
            Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
            Err(error) => error,
        };
        // The line may instead list several files, or give a path on the artist's machine.
        let words: Vec<_> = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
        let file_name = line.rsplit(|byte| b"/\\".contains(byte)).next().filter(|name| name.len() < line.len());
        let found = (words.len() > 1 && words.iter().filter(|word| read(word).is_err()).count() == 0)
            || file_name
                .is_some_and(|name| error.kind() == ErrorKind::Io(std::io::ErrorKind::NotFound) && read(name).is_ok());
        if !found {
            let cause = if str::from_utf8(line).is_ok() { "" } else { "; its path is not UTF-8" };
            context.note(&format!("material library {error}{cause}"));
            has_all_libraries = false;
        }
    }
    let undefined = materials.iter().zip(defined).filter(|(_, is_defined)| !is_defined);
    let names = listed(undefined.map(|(material, _)| &material.name[..]));
    // A library that was not read may well define them, and has its own note.
    if has_all_libraries && !names.is_empty() {
        context.note(&format!("usemtl names materials that no library defines, so they are plain white: {names}"));
    }
    Ok(())
}

fn read_library(
    name: &[u8],
    numbers: &HashMap<Vec<u8>, usize>,
    materials: &mut [Material],
    defined: &mut [bool],
    context: &mut Context,
) -> Result<()> {
    let input = context.side_files.open(name)?;
    let text = Text::new(&input)?;
    let bytes = text.input().whole()?;
    let mut cursor = Cursor::new(0, &bytes[text.start as usize..]);
    let mut current = None;
    let mut stated = Stated::default();
    while !cursor.is_done() {
        let mut line = cursor;
        let keyword = cursor.word().to_ascii_lowercase();
        if keyword == b"newmtl" {
            (current, stated) = (numbers.get(&cursor.name()).copied(), Stated::default());
            if let Some(at) = current {
                defined[at] = true;
            }
        } else if !keyword.is_ascii()
            || current.is_some_and(|at| {
                read_property(&keyword, &mut cursor, &mut materials[at], &mut stated, context).is_none()
            })
        {
            line.has_more();
            let line = line.rest().iter().take(60).take_while(|byte| !b"\r\n".contains(byte));
            let [name, line] = [name, &Vec::from_iter(line.copied())].map(|text| escaped(text).into_owned());
            context.note(&format!("material library \"{name:.200}\": skipped the line \"{line}\""));
        }
        cursor.next_line();
    }
    Ok(())
}

/// The properties that were stated outright, which then win over those that imply them.
#[derive(Default)]
struct Stated {
    alpha: bool,
    roughness: bool,
    normal_map: bool,
}

/// `None` if the property's value cannot be read.
fn read_property(
    keyword: &[u8],
    cursor: &mut Cursor,
    material: &mut Material,
    stated: &mut Stated,
    context: &mut Context,
) -> Option<()> {
    let mut number = || cursor.has_more().then(|| cursor.f32())?;
    let textures = &mut material.textures;
    match keyword {
        b"kd" => {
            let red = number()?;
            let mut next = || if cursor.has_more() { cursor.f32() } else { Some(red) };
            material.base_color[..3].copy_from_slice(&[red, next()?, next()?]);
        }
        b"d" => (material.base_color[3], stated.alpha) = (number()?, true),
        b"tr" if !stated.alpha => material.base_color[3] = 1.0 - number()?,
        b"pm" => material.metallic = number()?,
        b"pr" => (material.roughness, stated.roughness) = (number()?, true),
        // The inverse of how Blender writes roughness.
        b"ns" if !stated.roughness => material.roughness = 1.0 - (number()?.clamp(0.0, 1000.0) / 1000.0).sqrt(),
        b"map_kd" => textures.base_color = image(cursor, context),
        b"norm" => (textures.normal, stated.normal_map) = (image(cursor, context), true),
        b"map_bump" | b"bump" if !stated.normal_map => textures.normal = image(cursor, context),
        b"map_pm" => textures.metallic = image(cursor, context),
        b"map_pr" => textures.roughness = image(cursor, context),
        b"map_ao" => textures.occlusion = image(cursor, context),
        b"map_ke" => textures.emissive = image(cursor, context),
        _ => {}
    }
    Some(())
}

/// The path on a map's line, after its options.
fn image(cursor: &mut Cursor, context: &mut Context) -> String {
    loop {
        let mut ahead = *cursor;
        let more_numbers = match &ahead.word().to_ascii_lowercase()[..] {
            b"-o" | b"-s" | b"-t" => 2,
            b"-mm" => 1,
            b"-blendu" | b"-blendv" | b"-bm" | b"-boost" | b"-cc" | b"-clamp" | b"-colorspace" | b"-imfchan"
            | b"-texres" | b"-type" => 0,
            _ => return image_path(unquoted(&cursor.name()), context),
        };
        ahead.word();
        *cursor = ahead;
        for _ in 0..more_numbers {
            if !(ahead.has_more() && ahead.f32().is_some()) {
                break;
            }
            *cursor = ahead;
        }
    }
}

fn unquoted(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"\"").and_then(|name| name.strip_suffix(b"\"")).unwrap_or(name)
}
