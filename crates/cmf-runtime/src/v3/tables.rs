//! A file's sections as arrays of records. Each table says how large its records are, so that a later
//! release can add fields.

use std::borrow::Cow;

use super::records::Record;
use super::text::{self, Text};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::memory;
use crate::codec::tables::{self, Described, Table};
use crate::container::Section;
use crate::v2::extras;
use crate::v2::records::malformed;

/// The section that holds all tables and their text, compressed.
pub(super) const PACKED: [u8; 4] = *b"TABS";

/// The sections that nothing has taken yet.
pub(super) struct Tables<'a> {
    sections: Vec<Section<'a>>,
    unpacked: Vec<Table<Vec<u32>>>,
    has_larger_records: bool,
}

impl<'a> Tables<'a> {
    pub(super) fn open(sections: &[Section<'a>], limits: &Limits) -> Result<(Self, Text<'a>)> {
        let mut sections = memory::copied(sections)?;
        sections.retain(|section| section.tag != extras::IMAGE);
        let mut tables = Self { sections, unpacked: Vec::new(), has_larger_records: false };
        extras::TAGS.into_iter().try_for_each(|tag| tables.bytes(tag).map(drop))?;
        let text = match tables.bytes(PACKED)? {
            Some(bytes) => {
                let text;
                (tables.unpacked, text) = tables::decode(bytes, limits)?;
                Cow::Owned(text)
            }
            None => Cow::Borrowed(tables.bytes(text::TAG)?.unwrap_or_default()),
        };
        Ok((tables, Text::new(text)?))
    }

    /// Takes a section that is no table.
    pub(super) fn bytes(&mut self, tag: [u8; 4]) -> Result<Option<&'a [u8]>> {
        let mut found = self.sections.extract_if(.., |section| section.tag == tag);
        match (found.next(), found.next()) {
            (section, None) => Ok(section.map(|section| section.bytes)),
            _ => Err(malformed(tag, "comes twice")),
        }
    }

    /// Takes a table. It is copied only if its records are larger than ours, or are not aligned in memory.
    pub(super) fn take<T: Record>(&mut self) -> Result<Cow<'a, [T]>> {
        if let Some(at) = self.unpacked.iter().position(|table| table.tag == T::TAG) {
            let Table { columns, words, .. } = self.unpacked.swap_remove(at);
            let whole = if 4 * columns == size_of::<T>() {
                bytemuck::try_cast_vec(words).map_err(|(_, words)| words)
            } else {
                Err(words)
            };
            return whole.or_else(|words| self.copied(bytemuck::cast_slice(&words), 4 * columns)).map(Cow::Owned);
        }
        let Some(bytes) = self.bytes(T::TAG)? else { return Ok(Cow::default()) };
        let fault = || malformed(T::TAG, "does not hold whole records");
        let (header, rows) = bytes.split_first_chunk::<8>().ok_or_else(fault)?;
        let [size, count] = bytemuck::cast::<_, [u32; 2]>(*header).map(|number| number as usize);
        if size.checked_mul(count) != Some(rows.len()) || !size.is_multiple_of(4) {
            return Err(fault());
        }
        match bytemuck::try_cast_slice(rows) {
            Ok(records) if size == size_of::<T>() => Ok(Cow::Borrowed(records)),
            _ => self.copied(rows, size).map(Cow::Owned),
        }
    }

    fn copied<T: Record>(&mut self, rows: &[u8], size: usize) -> Result<Vec<T>> {
        if size < size_of::<T>() {
            return Err(malformed(T::TAG, "has records that are too small"));
        }
        self.has_larger_records |= size > size_of::<T>();
        memory::collect(rows.chunks_exact(size).map(|row| bytemuck::pod_read_unaligned(&row[..size_of::<T>()])))
    }

    /// Fails if a section that is left is required. Returns whether anything was from a later release.
    pub(super) fn finish(self) -> Result<bool> {
        let stored = self.sections.iter().map(|section| (section.tag, section.required));
        let left = stored.chain(self.unpacked.iter().map(|table| (table.tag, table.required)));
        match left.clone().find(|&(_, required)| required) {
            Some((tag, _)) => Err(Error::from_a_later_release(format_args!("section {}", tag.escape_ascii()))),
            None => Ok(self.has_larger_records || left.count() > 0),
        }
    }
}

/// Records on their way to a file.
pub(super) fn described<T: Record>(records: &[T]) -> Described<'_> {
    let words = bytemuck::cast_slice(records);
    (Table { tag: T::TAG, required: T::REQUIRED, columns: T::COLUMNS.len(), words }, T::COLUMNS)
}

/// The bytes of a table's section in a stored file.
pub(super) fn stored(table: &Table<&[u32]>) -> Result<Vec<u32>> {
    let count = u32::try_from(table.words.len() / table.columns);
    let count = count.map_err(|_| Error::limit(format!("table {} is too long", table.tag.escape_ascii())))?;
    let mut words = memory::with_capacity(2 + table.words.len())?;
    words.extend([4 * table.columns as u32, count]);
    words.extend_from_slice(table.words);
    Ok(words)
}
