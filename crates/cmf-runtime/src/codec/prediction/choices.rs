//! The encoder's choice of palettes, and of a mode for each value. It tries them on a sample.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x4};

use super::Cell;
use super::palette::Palette;
use crate::base::error::Result;
use crate::codec::Effort;
use crate::codec::entropy::{Writer, bits_for, class, log2};

/// Fills in what a mode predicts for the values with some numbers.
pub(super) type Predict<'a> = &'a dyn Fn(usize, &[u32], &mut [Cell]);

/// A [`Predict`] from a function of one value and a mode.
pub(super) fn each(predict: impl Fn(usize, usize) -> Cell) -> impl Fn(usize, &[u32], &mut [Cell]) {
    move |mode, values, cells| values.iter().zip(cells).for_each(|(&value, cell)| *cell = predict(value as usize, mode))
}

pub(super) struct Values<'a> {
    pub(super) cells: &'a [Cell],
    pub(super) lanes: usize,
    pub(super) mode_count: usize,
    pub(super) predict: Predict<'a>,
    /// Whether a value has nothing near to be predicted from.
    pub(super) is_far: &'a dyn Fn(usize) -> bool,
    pub(super) time: Time,
}

/// What slows the decoder must save at least so many bits a value, at the default level.
pub(super) struct Time {
    pub(super) palettes: f32,
    /// Any but mode 0.
    pub(super) other_modes: f32,
}

/// The bits that stand for the time to set up one palette, and to read one value's mode.
const PALETTE_TIME: f32 = 100.0;
const MIXING_TIME: f32 = 0.3;

/// A number of 32 bits has no higher class. Tables have 64 entries, so that a lookup needs no check.
const CLASSES: usize = 33;

type Residual = [u32; 4];

/// The class of a residual's number in each lane.
type Classes = [u8; 4];

/// For each mode, the classes for each value of a sample.
type Trials = Vec<Vec<Classes>>;

/// The bits that each choice should take.
struct Prices {
    /// The modes that are in use.
    modes: Vec<(usize, f32)>,
    classes: [[f32; 64]; 4],
    /// For the whole sample.
    total: f32,
}

impl Prices {
    fn new(modes: impl Iterator<Item = usize>) -> Self {
        let classes = [from_fn(|class| if class == 0 { 0.0 } else { 1.0 + 1.25 * class as f32 }); 4];
        Self { modes: modes.map(|mode| (mode, 0.0)).collect(), classes, total: f32::MAX }
    }

    /// Each value's cheapest mode.
    fn choose(&self, trials: &Trials, len: usize) -> Vec<u8> {
        if let [(only, _)] = self.modes[..] {
            return vec![only as u8; len];
        }
        // Prices are not negative, so their bits sort as they do. The lowest make room for the mode.
        let mut least = vec![u32::MAX; len];
        for &(mode, price) in &self.modes {
            for (least, classes) in least.iter_mut().zip(&trials[mode]) {
                let of = |lane: usize| self.classes[lane][usize::from(classes[lane]) % 64];
                *least = (*least).min((price + of(0) + (of(1) + of(2)) + of(3)).to_bits() & !255 | mode as u32);
            }
        }
        least.into_iter().map(|least| least as u8).collect()
    }

    /// The prices that the choices made at these prices would lead to.
    fn refined(&self, trials: &Trials) -> Self {
        let (len, mut modes, mut classes) = (trials[0].len(), vec![0u32; trials.len()], [[0u32; 64]; 4]);
        for (value, mode) in self.choose(trials, len).into_iter().map(usize::from).enumerate() {
            modes[mode] += 1;
            trials[mode][value]
                .iter()
                .zip(&mut classes)
                .for_each(|(&class, counts)| counts[usize::from(class) % 64] += 1);
        }
        let price = |count: u32| log2((len as f32 + 0.5) / (count as f32 + 0.5));
        let in_use = (0..trials.len()).filter(|&mode| modes[mode] as usize >= len.div_ceil(64));
        let mut refined = Self {
            modes: in_use.map(|mode| (mode, price(modes[mode]))).collect(),
            classes: [[0.0; 64]; 4],
            total: bits_for(&modes) + classes.iter().map(size_of_classes).sum::<f32>(),
        };
        // One mode leaves nothing to choose by these.
        for (prices, counts) in refined.classes.iter_mut().zip(&classes).filter(|_| refined.modes.len() > 1) {
            (0..CLASSES).for_each(|class| prices[class] = price(counts[class]) + class as f32);
        }
        refined
    }

    /// The best of each mode alone and of a mixture, which must earn its stream. The sample is one in
    /// `scale` of the values, and any but mode 0 alone costs `time_price` more for each.
    fn best(trials: &Trials, scale: f32, time_price: f32) -> Self {
        let (len, mut mixed) = (trials[0].len() as f32, Self::new(0..trials.len()));
        for _ in 0..4 {
            let is_settled = mixed.modes.len() == 1;
            mixed = mixed.refined(trials);
            if is_settled {
                break;
            }
        }
        mixed.total += MIXING_TIME * len + (32 + 8 * mixed.modes.len()) as f32 / scale;
        let mut all =
            Vec::from_iter((0..trials.len()).map(|mode| Self::new(mode..mode + 1).refined(trials)).chain([mixed]));
        all[1..].iter_mut().for_each(|prices| prices.total += time_price * len);
        all.into_iter().min_by(|a, b| a.total.total_cmp(&b.total)).expect("a mode")
    }
}

/// The bits for numbers whose classes occur `counts` times.
fn size_of_classes(counts: &[u32; 64]) -> f32 {
    let counts = &counts[..CLASSES];
    bits_for(counts) + counts.iter().zip(0..).map(|(count, class)| count * class).sum::<u32>() as f32
}

impl Values<'_> {
    fn residuals(&self, palettes: &[Palette; 4], mode: usize, values: &[u32]) -> Vec<Residual> {
        let mut cells = vec![[0; 4]; values.len()];
        (self.predict)(mode, values, &mut cells);
        let (lookups, has_palettes) =
            (palettes.each_ref().map(Palette::lookup), !palettes.iter().all(Palette::is_empty));
        dispatch!(Level::new(), simd => {
            let in_use = i32x4::load_array(simd, from_fn(|lane| -i32::from(lane < self.lanes)));
            for (predicted, &value) in cells.iter_mut().zip(values) {
                let actual = &self.cells[value as usize];
                let mut miss = i32x4::load_array_ref(simd, actual) - i32x4::load_array_ref(simd, predicted);
                if has_palettes {
                    // Every actual cell is in its palette, so the decoder finds it at exactly this
                    // place.
                    let lane = |at: usize| lookups[at].place(actual[at]).wrapping_sub(lookups[at].place(predicted[at]));
                    miss = i32x4::load_array(simd, [lane(0), lane(1), lane(2), lane(3)]);
                }
                // `zigzag` in each lane. Lanes out of use become 0, so that they weigh on no choice.
                (((miss << 1) ^ (miss >> 31)) & in_use).store_array(predicted);
            }
        });
        bytemuck::cast_vec(cells)
    }

    fn trials(&self, palettes: &[Palette; 4], values: &[u32]) -> Trials {
        Vec::from_iter((0..self.mode_count).map(|mode| classes(&self.residuals(palettes, mode, values))))
    }

    /// Each lane's palette, if it saves more than its code costs when values keep their `modes`.
    /// Also returns the bits of those codes.
    fn palettes(&self, sample: &[u32], plain: &Trials, modes: &[u8], effort: Effort) -> Result<([Palette; 4], f32)> {
        let (mut palettes, mut total) = (<[Palette; 4]>::default(), 0.0);
        for (lane, palette) in palettes[..self.lanes].iter_mut().enumerate() {
            *palette = Palette::of(self.cells.iter().map(|cell| cell[lane]))?;
        }
        if palettes.iter().all(Palette::is_empty) {
            return Ok((palettes, total));
        }
        let listed = self.trials(&palettes, sample);
        for (lane, palette) in palettes.iter_mut().enumerate() {
            let size = |trials: &Trials| {
                let mut counts = [0; 64];
                for (at, &mode) in modes.iter().enumerate() {
                    counts[usize::from(trials[usize::from(mode)][at][lane])] += 1;
                }
                size_of_classes(&counts) * self.cells.len() as f32 / sample.len() as f32
            };
            // Making the code takes long, so it is first asked whether even a free one would pay.
            let (listed, plain) = (size(&listed), size(plain));
            let pays = |code: &f32| listed + code + effort.time_price(PALETTE_TIME) < plain;
            match pays(&0.0).then(|| palette.code(effort).len() as f32).filter(pays) {
                Some(code) => total += code,
                None => *palette = Palette::default(),
            }
        }
        Ok((palettes, total))
    }

    /// The palettes, and the prices by which to choose modes.
    fn plan(&self, effort: Effort) -> Result<([Palette; 4], Prices)> {
        let sample = Vec::from_iter(effort.sample(self.cells.len()).map(|value| value as u32));
        let (none, scale) = (<[Palette; 4]>::default(), self.cells.len() as f32 / sample.len() as f32);
        let best = |trials: &Trials| Prices::best(trials, scale, effort.time_price(self.time.other_modes));
        let (trials, time_price) =
            (self.trials(&none, &sample), effort.time_price(self.time.palettes) * sample.len() as f32);
        let plain = best(&trials);
        if plain.total > time_price {
            let (palettes, codes) = self.palettes(&sample, &trials, &plain.choose(&trials, sample.len()), effort)?;
            let listed = (codes > 0.0).then(|| best(&self.trials(&palettes, &sample)));
            if let Some(listed) = listed.filter(|listed| listed.total + codes / scale + time_price < plain.total) {
                return Ok((palettes, listed));
            }
        }
        Ok((none, plain))
    }

    /// Writes what [`Residuals`](super::residuals::Residuals) reads.
    pub(super) fn write(&self, bits: &mut Writer, effort: Effort) -> Result<()> {
        let (len, lanes) = (self.cells.len(), self.lanes);
        let (palettes, prices) = self.plan(effort)?;
        palettes[..lanes].iter().for_each(|palette| bits.append(&palette.code(effort)));

        let (mut modes, mut numbers) = (Vec::with_capacity(len), [Vec::with_capacity(len * lanes + 4), Vec::new()]);
        for piece in Vec::from_iter(0..len as u32).chunks(1024) {
            let (mut residuals, mut trials) = (vec![Vec::new(); self.mode_count], vec![Vec::new(); self.mode_count]);
            for &(mode, _) in &prices.modes {
                residuals[mode] = self.residuals(&palettes, mode, piece);
                trials[mode] = if prices.modes.len() > 1 { classes(&residuals[mode]) } else { Vec::new() };
            }
            for (at, mode) in prices.choose(&trials, piece.len()).into_iter().enumerate() {
                let numbers = &mut numbers[usize::from((self.is_far)(modes.len()))];
                // Copying all four and cutting back is quicker than a copy of varying length.
                numbers.extend_from_slice(&residuals[usize::from(mode)][at]);
                numbers.truncate(numbers.len() + lanes - 4);
                modes.push(mode);
            }
        }
        bits.stream(&modes, 1, effort);
        bits.count(numbers[1].len() / lanes);
        bits.stream(&numbers[0], lanes, effort);
        bits.stream(&numbers[1], lanes, effort);
        Ok(())
    }
}

fn classes(residuals: &[Residual]) -> Vec<Classes> {
    let mut classes = vec![[0; 4]; residuals.len()];
    let pairs = classes.as_flattened_mut().iter_mut().zip(residuals.as_flattened());
    dispatch!(Level::new(), _simd => pairs.for_each(|(slot, &number)| *slot = class(number) as u8));
    classes
}
