//! Finding an OBJ's material libraries, and each material's lines in them.

use foldhash::{HashMap, HashSet};

use super::definition::{Author, Definition};
use super::map::unquoted;
use crate::base::error::{ErrorKind, Result};
use crate::base::memory;
use crate::formats::text::{Cursor, Text, escaped};
use crate::formats::{Context, is_signed};
use crate::mesh::{Material, listed};

/// Fills in the `materials` that faces use, from the files that the `mtllib` lines name.
pub(crate) fn read_libraries(
    lines: &[Vec<u8>],
    numbers: &HashMap<Vec<u8>, usize>,
    materials: &mut [Material],
    context: &mut Context,
) -> Result<()> {
    let (mut seen, mut has_all_libraries) = (HashSet::default(), true);
    let mut definitions = Definitions::default();
    definitions.wanted.try_reserve(numbers.len())?;
    definitions.wanted.extend(numbers.keys().map(|name| name.to_ascii_lowercase()));
    for line in lines.iter().filter(|line| !line.is_empty() && seen.insert(*line)) {
        let mut read = |name: &[u8]| read_library(unquoted(name), &mut definitions, context);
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
    let mut used = memory::collect(numbers.iter().map(|(name, &number)| (number, name)))?;
    used.sort_unstable();
    let mut undefined = Vec::new();
    for (number, name) in used {
        match definitions.find(name) {
            Some(definition) => definition.apply(&mut materials[number], number, context)?,
            None => memory::push(&mut undefined, number)?,
        }
    }
    let names = listed(undefined.iter().map(|&number| &materials[number].name[..]));
    // A library that was not read may well define them, and has its own note.
    if has_all_libraries && !names.is_empty() {
        context.note(&format!("usemtl names materials that no library defines, so they are plain white: {names}"));
    }
    Ok(())
}

/// The materials that faces use, in any letter case.
#[derive(Default)]
struct Definitions {
    /// In lower case.
    wanted: HashSet<Vec<u8>>,
    by_name: HashMap<Vec<u8>, Definition>,
    /// For a name in lower case, how a library first spells it.
    spellings: HashMap<Vec<u8>, Vec<u8>>,
}

impl Definitions {
    /// Where the lines after a `newmtl` go, if anywhere.
    fn open(&mut self, name: Vec<u8>, author: Author) -> Result<Option<&mut Definition>> {
        let lower = name.to_ascii_lowercase();
        if !self.wanted.contains(&lower) {
            return Ok(None);
        }
        self.spellings.try_reserve(1)?;
        self.spellings.entry(lower).or_insert_with(|| name.clone());
        self.by_name.try_reserve(1)?;
        let definition = self.by_name.entry(name).or_default();
        definition.author = author;
        Ok(Some(definition))
    }

    fn find(&self, name: &[u8]) -> Option<&Definition> {
        self.by_name.get(name).or_else(|| self.by_name.get(self.spellings.get(&name.to_ascii_lowercase())?))
    }
}

fn read_library(name: &[u8], definitions: &mut Definitions, context: &mut Context) -> Result<()> {
    let input = context.side_files.open(name)?;
    let text = Text::new(&input)?;
    let bytes = text.input().whole()?;
    let mut cursor = Cursor::new(0, &bytes[text.start as usize..]);
    let author = match cursor.rest() {
        _ if is_signed(text.input())? => Author::Cmf,
        start if start.starts_with(b"# Blender") => Author::Blender,
        _ => Author::Unknown,
    };
    let mut current = None;
    while !cursor.is_done() {
        let mut line = cursor;
        let keyword = cursor.word().to_ascii_lowercase();
        if keyword == b"newmtl" {
            current = definitions.open(cursor.name(), author)?;
        } else if !keyword.is_ascii()
            || current.as_mut().is_some_and(|current| current.read(&keyword, &mut cursor, name, context).is_none())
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
