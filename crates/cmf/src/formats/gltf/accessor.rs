//! Typed arrays. Every number that comes from a buffer is read here.

use bytemuck::{Pod, pod_read_unaligned};

use super::buffers::Buffers;
use super::json::{self, Index, SparseArray};
use crate::base::error::{Error, Result};
use crate::base::parallel;

pub(super) const UNSIGNED_BYTE: usize = 5121;
pub(super) const UNSIGNED_SHORT: usize = 5123;
pub(super) const UNSIGNED_INT: usize = 5125;
pub(super) const FLOAT: usize = 5126;

/// Evaluates the body with `$type` as the Rust type of a component type.
macro_rules! with_component {
    ($code:expr, $type:ident => $body:expr) => {
        with_component!($code, $type => $body; 5120 i8, UNSIGNED_BYTE u8, 5122 i16, UNSIGNED_SHORT u16, UNSIGNED_INT u32, FLOAT f32)
    };
    ($code:expr, $type:ident => $body:expr; $($number:tt $rust:ty),*) => {
        match $code {
            $(Index($number) => { type $type = $rust; Ok($body) })*
            Index(other) => Err(Error::invalid(format!("{other} is not a component type"))),
        }
    };
}

/// Which items of an accessor are wanted.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    First(usize),
    /// In rising order.
    These(&'a [u32]),
}

impl Rows<'_> {
    pub(super) fn len(self) -> usize {
        match self {
            Self::First(count) => count,
            Self::These(rows) => rows.len(),
        }
    }

    #[inline]
    fn get(self, place: usize) -> usize {
        match self {
            Self::First(_) => place,
            Self::These(rows) => rows[place] as usize,
        }
    }

    fn place_of(self, row: u32) -> Option<usize> {
        match self {
            Self::First(count) => Some(row as usize).filter(|&row| row < count),
            Self::These(rows) => rows.binary_search(&row).ok(),
        }
    }
}

impl json::Accessor {
    pub(super) fn width(&self) -> Result<usize> {
        match &self.r#type[..] {
            "SCALAR" => Ok(1),
            "VEC2" => Ok(2),
            "VEC3" => Ok(3),
            "VEC4" => Ok(4),
            "MAT4" => Ok(16),
            other => Err(Error::invalid(format!("type \"{other}\" cannot be used here"))),
        }
    }

    /// What turns a stored component into the number that it stands for.
    pub(super) fn scaling(&self) -> impl Fn(f32) -> f32 + Copy + Sync + use<> {
        let (full, least) = match (self.normalized, self.component_type.0) {
            (true, 5120) => (127.0, -1.0),
            (true, UNSIGNED_BYTE) => (255.0, 0.0),
            (true, 5122) => (32767.0, -1.0),
            (true, UNSIGNED_SHORT) => (65535.0, 0.0),
            _ => (1.0, f32::NEG_INFINITY),
        };
        move |stored| if stored / full < least { least } else { stored / full }
    }
}

impl Buffers<'_> {
    pub(super) fn accessor(&self, index: Index) -> Result<&json::Accessor> {
        index.of(&self.root.accessors, "accessor")
    }

    /// An accessor's count, once it is known that the file has something for it to count.
    pub(super) fn count(&self, index: Index) -> Result<usize> {
        /// An accessor with no view is zeros, which a few bytes could claim without end.
        const MOST_ZEROS: usize = 1 << 20;
        let accessor = self.accessor(index)?;
        let check = || match accessor.buffer_view {
            Some(view) => self.items(view, accessor.byte_offset, accessor.count, 1, true).map(|_| ()),
            None if accessor.sparse.is_some() && accessor.count.0 <= MOST_ZEROS => Ok(()),
            None => Err(Error::invalid(format!("it has no data for its {} items", accessor.count.0))),
        };
        check().map(|()| accessor.count.0).map_err(|error| error.within(format_args!("accessor {}", index.0)))
    }

    /// Items of `N` floats. A fourth that is not stored is 1, as alpha is.
    pub(super) fn floats<const N: usize>(&self, index: Index, rows: Rows) -> Result<Vec<[f32; N]>> {
        let accessor = self.accessor(index)?;
        let (scaling, width) = (accessor.scaling(), accessor.width()?);
        let values = with_component!(accessor.component_type, C => {
            #[allow(clippy::unnecessary_cast, reason = "one of the types is f32")]
            let component = |item: &[u8], at| scaling(component::<C>(item, at) as f32);
            match width {
                _ if width == N => self.read(accessor, rows, size_of::<C>() * N, |item| {
                    std::array::from_fn(|at| component(item, at))
                }),
                3 if N == 4 => self.read(accessor, rows, size_of::<C>() * 3, |item| {
                    std::array::from_fn(|at| if at < 3 { component(item, at) } else { 1.0 })
                }),
                _ => Err(Error::invalid(format!("its items have {width} numbers, where {N} are needed"))),
            }
        });
        values.flatten().map_err(|error| error.within(format_args!("accessor {}", index.0)))
    }

    pub(super) fn indices(&self, index: Index) -> Result<Vec<u32>> {
        let (accessor, rows) = (self.accessor(index)?, Rows::First(self.count(index)?));
        let indices = match (accessor.width()?, accessor.component_type.0) {
            (1, UNSIGNED_BYTE) => self.read(accessor, rows, 1, |item| item[0].into()),
            (1, UNSIGNED_SHORT) => self.read(accessor, rows, 2, |item| component::<u16>(item, 0).into()),
            (1, UNSIGNED_INT) => self.read(accessor, rows, 4, |item| component(item, 0)),
            _ => Err(Error::invalid("indices must be unsigned whole numbers")),
        };
        indices.map_err(|error| error.within(format_args!("accessor {}", index.0)))
    }

    /// The items in `rows`, each made from its `size` bytes by `decode`.
    fn read<T: Pod + Send>(
        &self,
        accessor: &json::Accessor,
        rows: Rows,
        size: usize,
        decode: impl Fn(&[u8]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (count, needs) = (accessor.count, rows.len().checked_sub(1).map_or(0, |last| rows.get(last) + 1));
        if count.0 < needs {
            return Err(Error::invalid(format!("it has {} items, where {needs} are needed", count.0)));
        }
        let (bytes, stride) = match accessor.buffer_view {
            Some(view) => self.items(view, accessor.byte_offset, count, size, true)?,
            None => (&[0; 64][..], 0),
        };
        let sparse_rows = accessor.sparse.as_ref().map_or(0, |sparse| sparse.count.0);
        self.spend(rows.len().saturating_add(sparse_rows).saturating_mul(size))?;
        let mut values = parallel::tabulate(rows.len(), |place| decode(&bytes[rows.get(place) * stride..][..size]))?;
        let Some(sparse) = &accessor.sparse else { return Ok(values) };

        let packed = |array: &SparseArray, size| {
            let (bytes, _) = self.items(array.buffer_view, array.byte_offset, sparse.count, size, false)?;
            Ok::<_, Error>(bytes.chunks_exact(size).take(sparse.count.0))
        };
        let index_size = with_component!(sparse.indices.component_type, C => size_of::<C>())?;
        for (index, item) in packed(&sparse.indices, index_size)?.zip(packed(&sparse.values, size)?) {
            let row = index.iter().rfold(0, |row, &byte| row << 8 | u32::from(byte));
            if row as usize >= count.0 {
                return Err(Error::invalid(format!("sparse index {row} is out of range: there are {}", count.0)));
            }
            if let Some(place) = rows.place_of(row) {
                values[place] = decode(item);
            }
        }
        Ok(values)
    }

    /// The bytes and stride of `count` items of `size` bytes, checked to be there.
    fn items(&self, view: Index, offset: Index, count: Index, size: usize, strided: bool) -> Result<(&[u8], usize)> {
        let (bytes, stride) = self.view(view)?;
        let stride = if strided && stride != 0 { stride } else { size };
        let needs = count.0.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset.0..).filter(|rest| rest.len() >= needs).ok_or_else(|| {
            Error::invalid(format!("its {} items run past the end of buffer view {}", count.0, view.0))
        })?;
        Ok((bytes, stride))
    }
}

pub(super) fn are_finite(floats: &[f32]) -> bool {
    floats.iter().fold(true, |all, x| all & x.is_finite())
}

#[inline]
fn component<C: Pod>(item: &[u8], at: usize) -> C {
    pod_read_unaligned(&item[at * size_of::<C>()..][..size_of::<C>()])
}
