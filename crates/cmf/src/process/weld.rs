//! Merging corners whose values have the same bits into vertices.

use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::base::error::Result;
use crate::base::{distinct, memory, parallel};
use crate::mesh::{Attribute, Mesh, Value, Welded, each_attribute};

/// An attribute of any type, as words.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub(crate) words: &'a [u32],
    /// The words in a value.
    pub(crate) width: usize,
    pub(crate) indices: Option<&'a [u32]>,
}

impl<'a> Column<'a> {
    pub(crate) fn of<T: Value>(attribute: &'a Attribute<T>) -> Self {
        Self {
            words: bytemuck::cast_slice(attribute.values()),
            width: size_of::<T>() / 4,
            indices: attribute.indices(),
        }
    }

    #[inline]
    fn index(&self, corner: usize) -> usize {
        self.indices.map_or(corner, |indices| indices[corner] as usize)
    }

    #[inline]
    pub(crate) fn at(&self, corner: usize) -> &'a [u32] {
        &self.words[self.index(corner) * self.width..][..self.width]
    }

    #[inline]
    fn is_same(&self, a: usize, b: usize) -> bool {
        self.at(a).iter().zip(self.at(b)).all(|(a, b)| a == b)
    }
}

pub(crate) fn mesh(mesh: &Mesh) -> Result<Welded> {
    let mut all = Vec::new();
    each_attribute!(&*mesh, |_, attribute| all.push(Column::of(attribute)));
    columns(&all, mesh.corner_count())
}

/// Gives the colours the positions' indices, for a format with one colour a position.
#[cfg(feature = "obj")]
pub(crate) fn colors_to_positions(mesh: &mut Mesh) -> Result<()> {
    let Some(colors) = mesh.colors().filter(|colors| {
        colors.indices() != mesh.positions.indices() || colors.values().len() != mesh.positions.values().len()
    }) else {
        return Ok(());
    };
    let Welded { corners, indices } = columns(&[Column::of(&mesh.positions), Column::of(colors)], mesh.corner_count())?;
    let indices = Some(indices.into());
    let colors = parallel::tabulate(corners.len(), |vertex| colors.at(corners[vertex] as usize))?;
    let positions = parallel::tabulate(corners.len(), |vertex| mesh.positions.at(corners[vertex] as usize))?;
    mesh.colors = Some(Attribute::from_valid(colors, indices.clone()));
    mesh.positions = Attribute::from_valid(positions, indices);
    Ok(())
}

/// Welds by all of `columns`, of which the first is the positions.
pub(crate) fn columns(columns: &[Column], corners: usize) -> Result<Welded> {
    let Some(position_indices) = columns[0].indices else {
        let mut indices = by_value(columns, corners, |corner| corner)?;
        return Ok(Welded { corners: distinct::number(&mut indices)?, indices });
    };
    // Equal indices settle most corners cheaply, and leave few values to hash.
    let Welded { corners: candidates, mut indices } = by_index(columns, position_indices)?;
    let mut vertices = by_value(columns, candidates.len(), |candidate| candidates[candidate] as usize)?;
    let mut corners = distinct::number(&mut vertices)?;
    if corners.len() < candidates.len() {
        parallel::update(&mut indices, |_, index| *index = vertices[*index as usize]);
    }
    parallel::update(&mut corners, |_, first| *first = candidates[*first as usize]);
    Ok(Welded { corners, indices })
}

fn by_value(columns: &[Column], count: usize, corner: impl Fn(usize) -> usize + Sync) -> Result<Vec<u32>> {
    let seed = foldhash::fast::RandomState::default();
    let hash = |item| {
        let (corner, mut hasher) = (corner(item), seed.build_hasher());
        for column in columns {
            // Past four words the first come round again, which only makes equal hashes a little likelier.
            hasher
                .write_u128(column.at(corner).iter().fold(0u128, |all, &word| all.rotate_left(32) ^ u128::from(word)));
        }
        hasher.finish()
    };
    distinct::first_equal(count, hash, |a, b| columns.iter().all(|column| column.is_same(corner(a), corner(b))))
}

/// Merges each corner with the first at its position if all their indices or values agree. Every
/// other corner becomes a vertex of its own.
fn by_index(columns: &[Column], positions: &[u32]) -> Result<Welded> {
    const STRAY: u32 = u32::MAX;
    let blocks = || parallel::ranges(positions.len(), parallel::BLOCK);
    // The complement of each position's first corner, so that 0 means unused.
    let owners = memory::zeroed::<AtomicU32>(columns[0].words.len() / columns[0].width)?;
    parallel::visit(blocks(), |corners| {
        for (corner, &position) in (corners.start as u32..).zip(&positions[corners]) {
            if owners[position as usize].load(Relaxed) < !corner {
                owners[position as usize].fetch_max(!corner, Relaxed);
            }
        }
    });
    let mut corners = memory::with_capacity(owners.len())?;
    let number = |owner: AtomicU32| {
        let number = corners.len() as u32;
        corners.extend(Some(!owner.into_inner()).filter(|&corner| corner != u32::MAX));
        number
    };
    let numbers = memory::collect(owners.into_iter().map(number))?;

    let others: Vec<_> =
        columns.iter().filter(|column| column.indices.is_none_or(|own| !std::ptr::eq(own, positions))).collect();
    let mut indices = memory::zeroed::<u32>(positions.len())?;
    let strays = parallel::map(blocks().zip(indices.chunks_mut(parallel::BLOCK)), |(block, indices)| {
        indices
            .iter_mut()
            .zip(&positions[block.clone()])
            .for_each(|(index, &position)| *index = numbers[position as usize]);
        for column in &others {
            let mark = |index: &mut u32, agrees: bool| *index |= STRAY * u32::from(!agrees);
            let owner = |index: u32| corners.get(index as usize).map_or(0, |&corner| corner as usize);
            let corners = indices.iter_mut().zip(block.clone());
            match column.indices {
                Some(own) => corners.for_each(|(index, corner)| {
                    let owner = owner(*index);
                    mark(index, own[corner] == own[owner] || column.is_same(corner, owner));
                }),
                None => corners.for_each(|(index, corner)| mark(index, column.is_same(corner, owner(*index)))),
            }
        }
        Ok(indices.iter().filter(|&&index| index == STRAY).count())
    })?;

    let owned = corners.len();
    memory::pad(&mut corners, owned + strays.iter().sum::<usize>(), 0)?;
    let shares = parallel::shares(&mut corners[owned..], strays.iter().copied())?;
    parallel::visit(
        blocks().zip(indices.chunks_mut(parallel::BLOCK)).zip(shares),
        |((block, indices), (first, share))| {
            let strays = block.zip(indices).filter(|(_, index)| **index == STRAY);
            for ((vertex, slot), (corner, index)) in (owned + first..).zip(share).zip(strays) {
                (*slot, *index) = (corner as u32, vertex as u32);
            }
        },
    );
    Ok(Welded { corners, indices })
}
