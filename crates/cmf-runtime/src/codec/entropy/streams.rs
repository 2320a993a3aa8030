//! A whole stream: plain, or with repeats if that is shorter.

use super::bits::{Reader, Writer};
use super::plain::Item;
use super::repeats;
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::Effort;

/// Streams of fewer tuples have no repeats.
const REPEATS_FROM: usize = 8;

impl Reader<'_> {
    pub(crate) fn fill<T: Item>(&mut self, items: &mut [T], lanes: usize) -> Result<()> {
        if items.len() >= REPEATS_FROM * lanes && self.flag() {
            return repeats::read(self, items, lanes);
        }
        T::read_plain(self, items, lanes)
    }

    pub(crate) fn stream<T: Item>(&mut self, tuples: usize, lanes: usize) -> Result<Vec<T>> {
        let mut items = memory::zeroed(tuples * lanes)?;
        self.fill(&mut items, lanes).map(|()| items)
    }

    /// A stream of one lane that follows its length.
    pub(crate) fn list<T: Item>(&mut self, most: usize) -> Result<Vec<T>> {
        let len = self.count(most)?;
        self.stream(len, 1)
    }
}

impl Writer {
    pub(crate) fn stream<T: Item>(&mut self, items: &[T], lanes: usize, effort: Effort) {
        if items.len() < REPEATS_FROM * lanes {
            return T::write_plain(self, items, lanes, effort);
        }
        let is_constant = items.iter().all(|&item| item == items[0] && item.extra_bits() == 0);
        let found = if is_constant { Vec::new() } else { repeats::find(items, lanes, effort) };
        let (mut plain, mut copying) = (Self::default(), Self::default());
        if !found.is_empty() {
            repeats::write(&mut copying, items, lanes, &found, effort);
        }
        // Contexts can beat repeats, but not where those leave next to nothing.
        let is_clear = !found.is_empty() && copying.len() < items.len() / 32;
        if !is_clear {
            T::write_plain(&mut plain, items, lanes, effort);
        }
        let copies = self.flag(is_clear || (!found.is_empty() && copying.len() < plain.len()));
        self.append(if copies { &copying } else { &plain });
    }

    pub(crate) fn list<T: Item>(&mut self, items: &[T], effort: Effort) {
        self.count(items.len());
        self.stream(items, 1, effort);
    }
}
