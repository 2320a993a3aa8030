//! Columns that move alike, as the fingers of a hand do, or the axes of a hinge. A linked column's steps are coded
//! less a multiple of an earlier column's.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i32x8};

use super::ladder::widened;
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::entropy::{Reader, Writer, unzigzag, zigzag};
use crate::codec::{Effort, ensure};
use crate::pose::lanes::LANES;

/// A gain counts in parts of two to this power.
const FRACTION_BITS: u32 = 3;
const HALF: i32 = 1 << (FRACTION_BITS - 1);
const MOST_GAIN: u32 = 64;
/// The most columns that a link goes back.
const FARTHEST: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) column: usize,
    pub(super) leader: usize,
    gain: i32,
}

impl Link {
    /// What its column's steps are coded less, given its leader's.
    #[inline(always)]
    pub(super) fn share(&self, steps: i16) -> i16 {
        ((self.gain * i32::from(steps) + HALF) >> FRACTION_BITS) as i16
    }
}

/// The bits that say how far back a column's leader is.
fn distance_bits(column: usize) -> u32 {
    column.min(FARTHEST).next_power_of_two().ilog2()
}

pub(super) fn write(bits: &mut Writer, links: &[Link], width: usize) {
    let mut links = links.iter().peekable();
    for column in 1..width {
        let link = links.next_if(|link| link.column == column);
        bits.flag(link.is_some());
        if let Some(&Link { leader, gain, .. }) = link {
            bits.bits((column - 1 - leader) as u32, distance_bits(column));
            bits.golomb(zigzag(gain) - 1, 3);
        }
    }
}

pub(super) fn read(bits: &mut Reader, width: usize) -> Result<Vec<Link>> {
    let mut links = memory::with_capacity(width)?;
    for column in 1..width {
        if bits.flag() {
            let (distance, gain) = (bits.bits(distance_bits(column)) as usize, bits.golomb(3)?);
            ensure(distance < column && gain < 2 * MOST_GAIN)?;
            links.push(Link { column, leader: column - 1 - distance, gain: unzigzag(gain + 1) });
        }
    }
    Ok(links)
}

/// Some rows' numbers of steps, column by column.
struct Sample {
    steps: Vec<i16>,
    /// Square roots keep the few large numbers of the coarse rows from deciding which columns are alike.
    roots: Vec<f32>,
    /// The length of a column, in whole groups.
    len: usize,
}

impl Sample {
    #[inline(always)]
    fn steps(&self, column: usize) -> &[[i16; LANES]] {
        &self.steps.as_chunks().0[column * self.len..][..self.len]
    }

    /// The sum of the products of two columns' roots.
    #[inline(always)]
    fn dot<S: Simd>(&self, simd: S, a: usize, b: usize) -> f32 {
        let (roots, mut sums) = (self.roots.as_chunks().0, f32x8::splat(simd, 0.0));
        for (a, b) in roots[a * self.len..][..self.len].iter().zip(&roots[b * self.len..]) {
            sums += f32x8::load_array_ref(simd, a) * f32x8::load_array_ref(simd, b);
        }
        let [a, b, c, d, e, f, g, h] = sums.to_array();
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// About the bits that a column takes with a link.
    #[inline(always)]
    fn bits<S: Simd>(&self, simd: S, link: Link) -> f32 {
        let mut logs = i32x8::splat(simd, 0);
        for (own, leader) in self.steps(link.column).iter().zip(self.steps(link.leader)) {
            let coded = widened(simd, own) - ((widened(simd, leader) * link.gain + HALF) >> FRACTION_BITS);
            // A float's bits are about its logarithm, here in 256ths.
            logs += ((coded.abs() + 1).to_float::<f32x8<S>>().bitcast::<i32x8<S>>() >> 15) - (127 << 8);
        }
        logs.to_array().into_iter().map(i64::from).sum::<i64>() as f32 * (1.3 / 256.0)
    }

    /// The gain with the least squared error.
    fn fitted(&self, column: usize, leader: usize) -> f32 {
        let pairs = self.steps(column).as_flattened().iter().zip(self.steps(leader).as_flattened());
        let sums = pairs.fold([0i64; 2], |[product, square], (&own, &leader)| {
            [product + i64::from(i32::from(own) * i32::from(leader)), square + i64::from(i32::from(leader).pow(2))]
        });
        sums[0] as f32 / sums[1] as f32
    }
}

/// The links that pay, given all rows' `steps`.
pub(super) fn choose(steps: &[i16], width: usize, effort: Effort) -> Vec<Link> {
    let rows = Vec::from_iter(effort.sample(steps.len() / width));
    let (len, share) = (rows.len().div_ceil(LANES), rows.len() as f32 / (steps.len() / width) as f32);
    let mut columns = vec![0; width * len * LANES];
    for (at, &row) in rows.iter().enumerate() {
        columns[at..].iter_mut().step_by(len * LANES).zip(&steps[row * width..]).for_each(|(slot, &own)| *slot = own);
    }
    let roots = Vec::from_iter(columns.iter().map(|&own| f32::from(own).abs().sqrt().copysign(own.into())));
    let (sample, mut squares, mut links) = (Sample { steps: columns, roots, len }, Vec::new(), Vec::new());
    dispatch!(Level::new(), simd => for column in 0..width {
        let square = sample.dot(simd, column, column);
        squares.push(square);
        let mut least = sample.bits(simd, Link { column, leader: 0, gain: 0 }) - share * (distance_bits(column) + 5) as f32;
        // The two leaders that explain most of it, if they explain enough.
        let (mut likest, mut best) = ([(0.15 * square, None); 2], None);
        for leader in (column.saturating_sub(FARTHEST)..column).filter(|&leader| least > 0.0 && squares[leader] > 0.0) {
            let product = sample.dot(simd, column, leader);
            let own = (product * product / squares[leader], Some((leader, product / squares[leader])));
            if own.0 > likest[1].0 {
                likest = if own.0 > likest[0].0 { [own, likest[0]] } else { [likest[0], own] };
            }
        }
        for (leader, ratio) in likest.into_iter().filter_map(|own| own.1) {
            for gain in [sample.fitted(column, leader), ratio * ratio.abs(), (square / squares[leader]).copysign(ratio)] {
                let gain = (gain * (1 << FRACTION_BITS) as f32).round().clamp(-(MOST_GAIN as f32), MOST_GAIN as f32);
                let link = Link { column, leader, gain: gain as i32 };
                let bits = sample.bits(simd, link);
                (least, best) = if bits < least { (bits, Some(link)) } else { (least, best) };
            }
        }
        links.extend(best);
    });
    links
}
