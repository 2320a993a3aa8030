//! Records as lines of text.

use super::header::{Header, Kind, Scalar};
use super::records::{Arrays, Fields, Setting};
use crate::base::error::{Error, Place, Result};
use crate::base::{memory, parallel};
use crate::formats::text::{Cursor, Text};

pub(super) fn read(
    text: &Text,
    header: &Header,
    setting: Setting,
    chunk_bytes: usize,
    mut add: impl FnMut(&mut Arrays) -> Result<()> + Send,
) -> Result<()> {
    // Only a line's number tells which element it belongs to, so the lines are counted first.
    let spans = || text.spans(header.end, chunk_bytes);
    let mut ends = memory::zeroed::<u64>(spans().len())?;
    parallel::for_each_with(spans().zip(&mut ends), |scratch, (span, count)| {
        let mut lines = Lines::new(text.lines(&span, scratch)?);
        while !lines.0.is_done() {
            lines.next_record();
            *count += 1;
        }
        Ok(())
    })?;
    let mut total = 0;
    let records = memory::collect(ends.into_iter().map(|count| {
        total += count;
        total - count..total
    }))?;
    let mut starts = Vec::new();
    header.elements.iter().try_fold(0, |start, element| match total - start {
        complete if complete < element.count => Err(element.truncated(complete).at(Place::Byte(text.input().len()))),
        _ => memory::push(&mut starts, start).map(|()| start + element.count),
    })?;

    let produce = |(arrays, scratch): &mut (Arrays, Vec<u8>), (span, records): (_, std::ops::Range<u64>)| {
        let mut lines = Lines::new(text.lines(&span, scratch)?);
        let first = starts.partition_point(|&start| start <= records.start).saturating_sub(1);
        for (element, &start) in header.elements[first..].iter().zip(&starts[first..]) {
            if start >= records.end {
                break;
            }
            let count = records.end.min(start + element.count).saturating_sub(records.start.max(start));
            match element.kind {
                Kind::Other => (0..count).for_each(|_| lines.next_record()),
                _ => arrays.decode(&mut lines, element, count as usize, setting)?,
            }
        }
        // More records than were declared mean that the counts, and so the elements, are wrong.
        match lines.0.peek() {
            b'0'..=b'9' | b'-' => Err(lines.error("there are more records than the header declares".into())),
            _ => Ok(()),
        }
    };
    parallel::ordered(spans().zip(records), produce, |(arrays, _)| add(arrays))
}

/// A cursor that is in a record, or done.
struct Lines<'a>(Cursor<'a>);

impl<'a> Lines<'a> {
    fn new((base, lines): (u64, &'a [u8])) -> Self {
        let mut lines = Self(Cursor::new(base, lines));
        lines.skip_blank_lines();
        lines
    }

    #[inline(always)]
    fn skip_blank_lines(&mut self) {
        while !self.0.has_more() && !self.0.is_done() {
            self.0.next_line();
        }
    }

    /// The start of the next word.
    #[inline(always)]
    fn start(&mut self) -> Cursor<'a> {
        self.0.has_more();
        self.0
    }
}

impl Fields for Lines<'_> {
    #[inline(always)]
    fn float(&mut self, _: Scalar, origin: f64) -> Result<f32> {
        let start = self.start();
        self.0.coordinate(origin).map_or_else(|| start.not_finite(), Ok)
    }

    #[inline(always)]
    fn integer(&mut self, _: Scalar) -> Result<i64> {
        let start = self.start();
        if let Some(value) = self.0.integer().filter(|_| self.0.at_word_end()) {
            return Ok(value);
        }
        // Numerical programs write `3.0` and `3e+00`.
        self.0 = start;
        let value = self.0.f64().filter(|&value| value as i64 as f64 == value);
        value.map(|value| value as i64).ok_or_else(|| start.expected("a whole number"))
    }

    #[inline(always)]
    fn skip(&mut self, scalar: Scalar) -> Result<()> {
        self.float(scalar, 0.0).map(drop)
    }

    #[inline(always)]
    fn next_record(&mut self) {
        self.0.next_line();
        self.skip_blank_lines();
    }

    fn error(&self, cause: String) -> Error {
        self.0.error(cause)
    }
}
