//! One kind of value over the corners of a mesh.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;

use crate::base::error::{Error, Result};
use crate::base::{memory, parallel};
use crate::gpu::Bounds;

/// An index for each corner. Attributes that are indexed alike share one list.
pub(crate) type Indices = Arc<Vec<u32>>;

/// What an attribute holds: a few floats, or a few words of integers.
pub(crate) trait Value: Pod + PartialEq + Send + Sync {
    /// Some values as floats; none if they are integers.
    fn floats(values: &[Self]) -> &[f32];
    fn floats_mut(values: &mut [Self]) -> &mut [f32];

    #[inline]
    fn components(&self) -> &[f32] {
        Self::floats(std::slice::from_ref(self))
    }
}

impl<const N: usize> Value for [f32; N] {
    #[inline]
    fn floats(values: &[Self]) -> &[f32] {
        values.as_flattened()
    }

    #[inline]
    fn floats_mut(values: &mut [Self]) -> &mut [f32] {
        values.as_flattened_mut()
    }
}

impl<const N: usize> Value for [u32; N] {
    fn floats(_: &[Self]) -> &[f32] {
        &[]
    }

    fn floats_mut(_: &mut [Self]) -> &mut [f32] {
        &mut []
    }
}

/// Values, and how the corners of triangles map to them.
///
/// Each attribute has its own indices, as in OBJ and Blender. It may share them with another, as
/// in glTF, or have none, as in STL.
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute<T: Copy + 'static> {
    values: Arc<Cow<'static, [T]>>,
    indices: Option<Indices>,
}

impl<T: Copy> Attribute<T> {
    /// One value for each corner. Borrowed values are copied only if they have to change.
    pub fn per_corner(values: impl Into<Cow<'static, [T]>>) -> Self {
        Self { values: Arc::new(values.into()), indices: None }
    }

    /// Values, and an index into them for each corner. Pass clones of one `Arc` to attributes that
    /// share their indices: that saves memory, and time when welding.
    pub fn indexed(values: impl Into<Cow<'static, [T]>>, indices: impl Into<Arc<Vec<u32>>>) -> Result<Self> {
        let (values, indices) = (values.into(), indices.into());
        let largest = |block: &[u32]| block.iter().fold(0, |most, &index| most.max(index));
        let most = parallel::reduce(indices.chunks(16 * parallel::BLOCK), 0, largest, u32::max);
        if !indices.is_empty() && most as usize >= values.len() {
            return Err(Error::invalid(format!("index {most} is out of range: there are {} values", values.len())));
        }
        Ok(Self { values: Arc::new(values), indices: Some(indices) })
    }

    /// For indices that the caller has made or checked.
    pub(crate) fn from_valid(mut values: Vec<T>, indices: Option<Indices>) -> Self {
        values.shrink_to_fit();
        debug_assert!(indices.iter().flat_map(|list| list.iter()).all(|&index| (index as usize) < values.len()));
        Self { values: Arc::new(values.into()), indices }
    }

    /// The values. With indices, some may be unused.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Each corner's index into the values, or `None` if each corner has its own value.
    pub fn indices(&self) -> Option<&[u32]> {
        self.indices.as_ref().map(|indices| &indices[..])
    }

    pub(crate) fn shared_indices(&self) -> Option<Indices> {
        self.indices.clone()
    }

    /// Whether each value belongs to the value of `other` that has its index.
    pub(crate) fn is_indexed_like<U: Copy>(&self, other: &Attribute<U>) -> bool {
        let address = |indices: &Option<Indices>| indices.as_ref().map(Arc::as_ptr);
        self.values.len() == other.values.len() && address(&self.indices) == address(&other.indices)
    }

    /// The number of corners.
    pub fn corner_count(&self) -> usize {
        self.indices().map_or(self.values.len(), <[u32]>::len)
    }

    /// The value at a corner.
    ///
    /// # Panics
    /// If there is no such corner.
    #[inline]
    pub fn at(&self, corner: usize) -> T {
        self.values[self.index(corner)]
    }

    /// The values at each corner in turn.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = T> {
        (0..self.corner_count()).map(|corner| self.at(corner))
    }

    #[inline]
    pub(crate) fn index(&self, corner: usize) -> usize {
        self.indices().map_or(corner, |indices| indices[corner] as usize)
    }

    #[inline]
    pub(crate) fn triangle(&self, triangle: usize) -> [T; 3] {
        [self.at(3 * triangle), self.at(3 * triangle + 1), self.at(3 * triangle + 2)]
    }

    /// Hands the value at each of `corners` to `store`, with the next of `slots`.
    #[inline]
    pub(crate) fn gather<S>(&self, corners: Range<usize>, slots: impl IntoIterator<Item = S>, store: impl Fn(S, T)) {
        let values = self.values();
        match self.indices() {
            Some(indices) => indices[corners].iter().zip(slots).for_each(|(&i, slot)| store(slot, values[i as usize])),
            None => values[corners].iter().zip(slots).for_each(|(&value, slot)| store(slot, value)),
        }
    }
}

#[expect(private_bounds, reason = "these methods are private too")]
impl<T: Value> Attribute<T> {
    /// Changes every value, in place unless another mesh shares them.
    pub(crate) fn change(&mut self, change: impl Fn(T) -> T + Sync) -> Result<()> {
        parallel::update(self.values_mut()?, |_, value| *value = change(*value));
        Ok(())
    }

    /// The box around the first three floats of the values that corners use.
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::of_many(self.corner_count(), |corner| {
            let value = self.at(corner);
            std::array::from_fn(|axis| value.components().get(axis).copied().unwrap_or(0.0))
        })
    }

    pub(crate) fn values_mut(&mut self) -> Result<&mut [T]> {
        if !matches!(Arc::get_mut(&mut self.values), Some(Cow::Owned(_))) {
            let values = self.values();
            self.values = Arc::new(parallel::tabulate(values.len(), |index| values[index])?.into());
        }
        Ok(Arc::make_mut(&mut self.values).to_mut())
    }

    /// Drops the values that no corner uses.
    pub(crate) fn compact(&mut self) -> Result<()> {
        let Some(indices) = &mut self.indices else { return Ok(()) };
        let mut new_index = memory::zeroed::<u32>(self.values.len())?;
        indices.iter().for_each(|&index| new_index[index as usize] = 1);
        let mut used = memory::with_capacity(new_index.iter().sum::<u32>() as usize)?;
        for (index, &value) in new_index.iter_mut().zip(self.values.iter()).filter(|(used, _)| **used == 1) {
            *index = used.len() as u32;
            used.push(value);
        }
        if used.len() < self.values.len() {
            parallel::update(unshared(indices)?, |_, index| *index = new_index[*index as usize]);
            self.values = Arc::new(used.into());
        }
        Ok(())
    }

    pub(crate) fn first_not_finite(&self) -> Option<usize> {
        const BLOCK: usize = 4 * parallel::BLOCK;
        let search = |(block, values): (usize, &[T])| {
            // A fold has no early exit, so it vectorises.
            let sound = T::floats(values).iter().fold(true, |sound, x| sound & x.is_finite());
            let first = if sound { None } else { values.iter().position(|value| !is_finite(value)) };
            first.map_or(usize::MAX, |offset| block * BLOCK + offset)
        };
        let first = parallel::reduce(self.values.chunks(BLOCK).enumerate(), usize::MAX, search, usize::min);
        (first != usize::MAX).then_some(first)
    }

    pub(crate) fn zero_if_not_finite(&mut self) -> Result<()> {
        if self.first_not_finite().is_some() {
            self.change(|value| if is_finite(&value) { value } else { T::zeroed() })?;
        }
        Ok(())
    }

    /// Moves the values if each corner has its own. Otherwise hands the indices over to `distinct`
    /// and returns their place there.
    pub(super) fn move_corners(
        &mut self,
        lists: &[Vec<(u32, u32)>],
        distinct: &mut Vec<Indices>,
    ) -> Result<Option<usize>> {
        let Some(indices) = self.indices.take() else { return move_within(self.values_mut()?, lists).map(|()| None) };
        Ok(distinct.iter().position(|list| Arc::ptr_eq(list, &indices)).or_else(|| {
            distinct.push(indices);
            Some(distinct.len() - 1)
        }))
    }

    pub(crate) fn set_indices(&mut self, indices: Option<Indices>) {
        self.indices = indices;
    }

    /// `done` pairs the index lists that other attributes had with what became of them.
    pub(super) fn rearrange(
        &mut self,
        corners: usize,
        source: &(impl Fn(usize) -> usize + Sync),
        done: &mut Vec<(Indices, Indices)>,
    ) -> Result<()> {
        let Some(old) = self.indices.clone() else {
            self.values = Arc::new(parallel::tabulate(corners, |corner| self.values[source(corner)])?.into());
            return Ok(());
        };
        let new = match done.iter().find(|(list, _)| Arc::ptr_eq(list, &old)) {
            Some((_, new)) => new.clone(),
            None => parallel::tabulate(corners, |corner| old[source(corner)])?.into(),
        };
        done.push((old, new.clone()));
        self.indices = Some(new);
        Ok(())
    }
}

pub(crate) fn is_finite(value: &impl Value) -> bool {
    value.components().iter().all(|x| x.is_finite())
}

pub(super) fn move_items<T: Copy>(items: &mut Arc<Vec<T>>, lists: &[Vec<(u32, u32)>]) -> Result<()> {
    move_within(unshared(items)?, lists)
}

fn move_within<T: Copy>(items: &mut [T], lists: &[Vec<(u32, u32)>]) -> Result<()> {
    for moves in lists {
        let moved = memory::collect(moves.iter().map(|&(_, source)| items[source as usize]))?;
        moves.iter().zip(moved).for_each(|(&(corner, _), item)| items[corner as usize] = item);
    }
    Ok(())
}

/// `Arc::make_mut`, with a copy that can fail.
fn unshared<T: Copy>(values: &mut Arc<Vec<T>>) -> Result<&mut [T]> {
    if Arc::get_mut(values).is_none() {
        *values = memory::copied(values)?.into();
    }
    Ok(Arc::make_mut(values).as_mut_slice())
}
