//! The tables of a scene, column by column. A column's values are much alike, and each column codes
//! on its own, so threads share them.

mod floats;
mod names;

use std::ffi::CStr;

use super::entropy::{Reader, Writer, class, unzigzag, zigzag};
use super::{Budget, Effort, damaged, ensure};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};

const MOST_COLUMNS: usize = 256;

/// Records of 32-bit words.
#[derive(Debug)]
pub(crate) struct Table<Words> {
    pub(crate) tag: [u8; 4],
    pub(crate) required: bool,
    pub(crate) columns: usize,
    pub(crate) words: Words,
}

/// A table to encode, with a letter for each column: `n` for numbers, `f` for floats and `t` for offsets into the text.
pub(crate) type Described<'a> = (Table<&'a [u32]>, &'static str);

/// How a column is coded.
mod mode {
    pub(super) const CONSTANT: u32 = 0;
    /// One more than each number, so that "none" is small.
    pub(super) const PLAIN: u32 = 1;
    pub(super) const STEPS: u32 = 2;
    pub(super) const FLOATS: u32 = 3;
    pub(super) const NAMES: u32 = 4;
}

/// What a table counts for in a [`Budget`].
fn weight(rows: usize, columns: usize) -> u64 {
    (rows as u64 + 16) * columns as u64
}

#[cfg(feature = "encode")]
pub(crate) fn encode(tables: &[Described], text: &[u8], level: u8) -> Result<Vec<u8>> {
    let rows = |table: &Table<&[u32]>| table.words.len() / table.columns;
    let columns =
        Vec::from_iter(tables.iter().flat_map(|(table, kinds)| kinds.bytes().enumerate().map(move |own| (table, own))));
    let coded = parallel::map_uneven(
        columns.into_iter(),
        |(table, _)| rows(table).min(parallel::BLOCK),
        |(table, (column, kind))| {
            memory::ensure_room(64 * rows(table))?;
            let values = memory::collect(table.words[column..].iter().step_by(table.columns).copied())?;
            encode_column(&values, kind, text, Effort(level))
        },
    )?;
    let (mut bits, mut total, mut sizes) = (Writer::default(), 0, coded.iter());
    bits.number(tables.len());
    for (table, _) in tables {
        bits.bits(u32::from_le_bytes(table.tag), 32);
        bits.flag(table.required);
        bits.number(table.columns - 1);
        bits.count(rows(table));
        total += weight(rows(table), table.columns);
        for (bytes, text_len) in sizes.by_ref().take(table.columns) {
            let size = |len: usize| u32::try_from(len).map_err(|_| Error::limit("a table is too large to compress"));
            bits.golomb(size(bytes.len())?, 1);
            bits.count(size(*text_len)? as usize);
            total += *text_len as u64 / 4;
        }
    }
    let mut bytes = bits.finish();
    coded.iter().try_for_each(|(column, _)| memory::extend(&mut bytes, column))?;
    memory::pad(&mut bytes, Budget::bytes_for(total), 0).map(|()| bytes)
}

/// Also returns the bytes of text that it decodes to. A column of zeros takes no byte.
#[cfg(feature = "encode")]
fn encode_column(values: &[u32], kind: u8, text: &[u8], effort: Effort) -> Result<(Vec<u8>, usize)> {
    let (mut bits, mut text_len) = (Writer::default(), 0);
    let is_constant = values.iter().all(|&value| value == values[0]);
    match kind {
        _ if is_constant && values[0] == 0 => {}
        b't' => {
            bits.bits(mode::NAMES, 3);
            let name =
                |&offset: &u32| CStr::from_bytes_until_nul(&text[offset as usize..]).unwrap_or_default().to_bytes();
            text_len = names::write(&mut bits, values.iter().map(name), effort)?;
        }
        _ if is_constant => {
            bits.bits(mode::CONSTANT, 3);
            bits.bits(values[0], 32);
        }
        b'f' => {
            bits.bits(mode::FLOATS, 3);
            floats::write(&mut bits, values, effort)?;
        }
        _ => {
            let plain = Vec::from_iter(values.iter().map(|value| value.wrapping_add(1)));
            let before = [&0].into_iter().chain(values);
            let steps = Vec::from_iter(values.iter().zip(before).map(|(a, &b)| zigzag(a.wrapping_sub(b) as i32)));
            let size =
                |(_, numbers): &(u32, Vec<u32>)| numbers.iter().map(|&number| u64::from(class(number))).sum::<u64>();
            let (mode, numbers) = std::cmp::min_by_key((mode::PLAIN, plain), (mode::STEPS, steps), size);
            bits.bits(mode, 3);
            bits.stream(&numbers, 1, effort);
        }
    }
    Ok((bits.finish(), text_len))
}

pub(crate) type Decoded = Table<Vec<u32>>;

/// The tables, and the text that they point into.
pub(crate) fn decode(bytes: &[u8], limits: &Limits) -> Result<(Vec<Decoded>, Vec<u8>)> {
    let (mut bits, mut budget) = (Reader::new(bytes), Budget::new(bytes.len(), limits));
    let (mut tables, mut columns, mut total) = (Vec::new(), Vec::new(), 0);
    for _ in 0..bits.number(bytes.len())? {
        let (tag, required) = (bits.bits(32).to_le_bytes(), bits.flag());
        let (width, rows) = (bits.number(MOST_COLUMNS - 1)? + 1, bits.count(u32::MAX as usize)?);
        budget.spend(weight(rows, width))?;
        total += 4 * weight(rows, width);
        for _ in 0..width {
            let (len, text_len) = (bits.golomb(1)? as usize, bits.count(u32::MAX as usize)?);
            budget.spend(text_len as u64 / 4)?;
            total += text_len as u64;
            memory::push(&mut columns, (rows, len, text_len))?;
        }
        memory::push(&mut tables, Table { tag, required, columns: width, words: rows })?;
    }
    limits.check_decompressed(total)?;

    // Offset 0 is the empty text.
    let text_len = columns.iter().try_fold(1u32, |total, &(.., len)| total.checked_add(len as u32));
    let mut text = memory::zeroed::<u8>(text_len.ok_or_else(damaged)? as usize)?;
    let shares = parallel::shares(&mut text[1..], columns.iter().map(|&(.., len)| len))?;
    let (mut rest, mut jobs) = (bits.rest()?, memory::with_capacity(columns.len())?);
    for ((rows, len, _), (start, text)) in columns.into_iter().zip(shares) {
        jobs.push((rest.split_off(..len).ok_or_else(damaged)?, rows, start as u32 + 1, text));
    }
    let decoded = parallel::map_uneven(
        jobs.into_iter(),
        |&(bytes, rows, ..)| rows.min(parallel::BLOCK).min(64 * bytes.len()) / 16,
        |(bytes, rows, start, text)| decode_column(bytes, rows, start, text),
    )?;

    let (mut rest, mut whole) = (&decoded[..], memory::with_capacity(tables.len())?);
    for Table { tag, required, columns, words: rows } in tables {
        let words = interleaved(rest.split_off(..columns).expect("a result for each column"), rows)?;
        whole.push(Table { tag, required, columns, words });
    }
    Ok((whole, text))
}

/// A value for each row, or one for all. Names fill `text`, which begins at offset `start`.
fn decode_column(bytes: &[u8], rows: usize, start: u32, text: &mut [u8]) -> Result<Vec<u32>> {
    if bytes.is_empty() {
        return Ok(vec![0]);
    }
    let (bits, mut last) = (&mut Reader::new(bytes), 0u32);
    let values = match bits.bits(3) {
        mode::CONSTANT => vec![bits.bits(32)],
        mode::PLAIN => bits.stream::<u32>(rows, 1)?.into_iter().map(|number| number.wrapping_sub(1)).collect(),
        mode::STEPS => {
            let step = |number| {
                last = last.wrapping_add_signed(unzigzag(number));
                last
            };
            bits.stream::<u32>(rows, 1)?.into_iter().map(step).collect()
        }
        mode::FLOATS => floats::read(bits, rows)?,
        mode::NAMES => names::read(bits, rows, start, text)?,
        mode => return Err(Error::from_a_later_release(format_args!("mode {mode} of a packed table"))),
    };
    ensure(bits.rest()?.is_empty()).map(|()| values)
}

fn interleaved(columns: &[Vec<u32>], rows: usize) -> Result<Vec<u32>> {
    /// So many rows stay in the cache while each column visits them.
    const ROWS: usize = 256;
    let mut words = memory::zeroed(rows * columns.len())?;
    parallel::visit(words.chunks_mut(64 * ROWS * columns.len()).enumerate(), |(share, words)| {
        for (block, words) in (64 * share..).zip(words.chunks_mut(ROWS * columns.len())) {
            for (column, values) in columns.iter().enumerate() {
                let slots = words.chunks_exact_mut(columns.len()).map(|row| &mut row[column]);
                match values[..] {
                    [value] => slots.for_each(|slot| *slot = value),
                    _ => slots.zip(&values[block * ROWS..]).for_each(|(slot, &value)| *slot = value),
                }
            }
        }
    });
    Ok(words)
}

#[cfg(all(test, feature = "encode"))]
mod tests {
    use super::*;
    use crate::codec::testing::Random;

    fn sample() -> (Vec<u32>, Vec<u8>) {
        let (mut random, mut words, mut text) = (Random(7), Vec::new(), vec![0]);
        for row in 0..700u32 {
            let names =
                [String::new(), format!("wall.{row:03}"), "é".into(), format!("{}", u64::from(random.word()) << 9)];
            let name = &names[random.word() as usize % 4];
            let float = [0.0, -0.0, 4.0, f32::NAN, f32::from_bits(random.word())][random.word() as usize % 5];
            let offset = if name.is_empty() { 0 } else { text.len() as u32 };
            words.extend([offset, 0, u32::MAX, row * 3, random.word() % 5, random.word(), float.to_bits()]);
            text.extend(name.bytes().chain((!name.is_empty()).then_some(0)));
        }
        (words, text)
    }

    fn encoded(words: &[u32], text: &[u8]) -> Vec<u8> {
        encode(&[(Table { tag: *b"TEST", required: true, columns: 7, words }, "tnnnnnf")], text, 3).unwrap()
    }

    #[test]
    fn every_kind_of_column_comes_back() {
        let (words, text) = sample();
        let (tables, decoded) = decode(&encoded(&words, &text), &Limits::default()).unwrap();
        assert_eq!((tables[0].tag, tables[0].required, tables[0].columns), (*b"TEST", true, 7));
        assert_eq!((&tables[0].words, decoded), (&words, text));
    }

    #[test]
    fn a_table_that_is_cut_short_is_refused_and_a_changed_one_does_no_harm() {
        let (words, text) = sample();
        let bytes = encoded(&words, &text);
        for at in (0..bytes.len()).step_by(7) {
            assert!(decode(&bytes[..at], &Limits::default()).is_err(), "{at}");
            let mut changed = bytes.clone();
            changed[at] ^= 1 << (at % 8);
            let size = decode(&changed, &Limits::default())
                .map_or(0, |(tables, _)| tables.iter().map(|t| t.words.len()).sum());
            assert!(size <= 256 * bytes.len());
        }
    }
}
