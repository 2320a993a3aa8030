//! The times of keys. Most are frames at a whole rate, so a time is a step in frames and a correction in floats.

use crate::base::error::Result;
use crate::base::memory;
use crate::codec::Effort;
use crate::codec::entropy::{Reader, Writer, class, unzigzag, zigzag};
use crate::codec::floats::ordered;

/// Frames a second. The last is for times that are on no grid.
const RATES: [f64; 8] = [30.0, 24.0, 60.0, 25.0, 120.0, 50.0, 100.0, 1000.0];

fn time_of(frame: i32, rate: f64) -> u32 {
    ordered(((f64::from(frame) / rate) as f32).to_bits())
}

/// For each time, its frames past the one after the last time's, and then for each its correction.
fn numbers(times: &[f32], rate: f64) -> [Vec<u32>; 2] {
    let mut last = -1;
    let number = |&time: &f32| {
        let frame = (f64::from(time) * rate + 0.5) as i32;
        let step = frame.wrapping_sub(std::mem::replace(&mut last, frame)).wrapping_sub(1);
        (zigzag(step), zigzag(ordered(time.to_bits()).wrapping_sub(time_of(frame, rate)) as i32))
    };
    let both: (Vec<_>, Vec<_>) = times.iter().map(number).unzip();
    both.into()
}

pub(super) fn write(bits: &mut Writer, times: &[f32], effort: Effort) {
    let sample = &times[..times.len().min(256)];
    let size = |&rate: &usize| numbers(sample, RATES[rate]).into_iter().flatten().map(class).sum::<u32>();
    let rate = (0..RATES.len()).min_by_key(size).unwrap_or(0);
    bits.bits(rate as u32, 3);
    numbers(times, RATES[rate]).iter().for_each(|numbers| bits.stream(numbers, 1, effort));
}

pub(super) fn read(bits: &mut Reader, count: usize) -> Result<Vec<f32>> {
    let (rate, mut frame) = (RATES[bits.bits(3) as usize], -1i32);
    let (steps, corrections) = (bits.stream::<u32>(count, 1)?, bits.stream::<u32>(count, 1)?);
    memory::collect(steps.into_iter().zip(corrections).map(|(step, correction)| {
        frame = frame.wrapping_add(unzigzag(step)).wrapping_add(1);
        f32::from_bits(ordered(time_of(frame, rate).wrapping_add_signed(unzigzag(correction))))
    }))
}
