//! Joints and weights together. A vertex mostly has the joints of those around it, so only its weight for
//! each of those is coded, and since weights sum to one the last is known.

use super::Cell;
use crate::base::error::Result;
use crate::base::memory;
use crate::codec::entropy::{Reader, Writer, class, unzigzag, zigzag};
use crate::codec::seams::{OLDER, Seams};
use crate::codec::{Effort, damaged, ensure};

/// Pairs of a weight and a joint, [in order](order). Unused ones are zeros.
pub(crate) type Influences = [[i32; 2]; 8];

/// Heavier first, and then by joint.
fn order(&[weight, joint]: &[i32; 2]) -> (i32, i32) {
    (-weight, joint)
}

fn used(influences: &Influences) -> impl Iterator<Item = &[i32; 2]> + Clone {
    influences.iter().take_while(|[weight, _]| *weight > 0)
}

/// From the cells of each set's joints and weights in turn, if they are as this predictor needs them.
pub(crate) fn joined(cells: &[Cell], one: i32) -> Option<Influences> {
    let mut all = Influences::default();
    for (slots, [joints, weights]) in all.chunks_mut(4).zip(cells.as_chunks().0) {
        slots.iter_mut().enumerate().for_each(|(lane, slot)| *slot = [weights[lane], joints[lane]]);
    }
    let count = used(&all).count();
    let is_repeated = |at: usize| all[..at].iter().any(|other| other[1] == all[at][1]);
    let is_plain = all[..count].is_sorted_by_key(order) && all[count..].iter().all(|slot| *slot == [0; 2]);
    (is_plain && !(0..count).any(is_repeated) && all.iter().map(|slot| slot[0]).sum::<i32>() == one).then_some(all)
}

/// The inverse of [`joined`], for one of those attributes.
pub(crate) fn cell(influences: &Influences, attribute: usize) -> Cell {
    std::array::from_fn(|lane| influences[attribute / 2 * 4 + lane][1 - attribute % 2])
}

/// The joints around a vertex, each after a guess of its share. It is above zero, so that any can be coded.
#[derive(Default)]
struct Guesses(Vec<[i32; 2]>);

impl Guesses {
    fn make(&mut self, known: &[Influences], around: [u32; 3], extrapolates: bool) {
        self.0.clear();
        let Some(before) = known.len().checked_sub(1) else { return };
        for (vertex, factor) in around.into_iter().zip(if extrapolates { [4, 4, -3] } else { [4, 4, 0] }) {
            for &[weight, joint] in used(&known[before.min(vertex as usize)]).filter(|_| factor != 0) {
                match self.0.iter_mut().find(|guess| guess[1] == joint) {
                    Some(guess) => guess[0] += factor * weight,
                    None => self.0.push([factor * weight, joint]),
                }
            }
        }
        self.0.iter_mut().for_each(|guess| guess[0] = guess[0].max(1));
        self.0.sort_unstable_by_key(order);
    }

    /// Gives `weigh` each joint, its predicted weight and the lane of its residual, until the weights that
    /// it returns sum to `one`. Returns what is left of that.
    fn share(&self, one: i32, mut weigh: impl FnMut(i32, i32, usize) -> Result<i32>) -> Result<i32> {
        let (mut left, mut total) = (one, self.0.iter().map(|guess| i64::from(guess[0])).sum::<i64>());
        for (place, &[guess, joint]) in self.0.iter().enumerate() {
            if left == 0 {
                break;
            }
            let lane = if place + 1 == self.0.len() { 0 } else { 1 + usize::from(place > 0) };
            left -= weigh(joint, ((i64::from(left) * i64::from(guess) + total / 2) / total) as i32, lane)?;
            total -= i64::from(guess);
        }
        Ok(left)
    }
}

/// Residuals for a vertex's last guess, its first and the others; then for each joint that was not
/// guessed, its number and how far its weight is from all that is left; then whether a vertex differs from
/// the one before it at its point.
type Streams = [Vec<u32>; 6];
const JOINTS: usize = 3;
const SHORTFALLS: usize = 4;
const DIFFERS: usize = 5;

pub(crate) fn write(bits: &mut Writer, seams: &Seams, all: &[Influences], one: i32, effort: Effort) -> Result<()> {
    let streams = |extrapolates| {
        let (mut streams, mut guesses) = (Streams::default(), Guesses::default());
        for (vertex, own) in all.iter().enumerate() {
            if let Some(older) = all.get(seams.vertices[vertex][OLDER] as usize) {
                streams[DIFFERS].push((older != own).into());
                if older == own {
                    continue;
                }
            }
            guesses.make(&all[..vertex], seams.around[vertex], extrapolates);
            let mut left = guesses.share(one, |joint, predicted, lane| {
                let weight = used(own).find(|slot| slot[1] == joint).map_or(0, |slot| slot[0]);
                streams[lane].push(zigzag(weight - predicted));
                Ok(weight)
            })?;
            for &[weight, joint] in used(own).filter(|slot| guesses.0.iter().all(|guess| guess[1] != slot[1])) {
                left -= weight;
                streams[JOINTS].push(joint as u32);
                streams[SHORTFALLS].push(left as u32);
            }
        }
        Ok::<_, crate::Error>(streams)
    };
    let size = |streams: &Streams| streams.iter().flatten().map(|&number| u64::from(class(number))).sum::<u64>();
    let both = [streams(false)?, streams(true)?];
    let extrapolates = bits.flag(size(&both[1]) < size(&both[0]));
    both[usize::from(extrapolates)].iter().for_each(|stream| bits.list(stream, effort));
    Ok(())
}

/// A vertex has at most `most` influences.
pub(crate) fn read(bits: &mut Reader, seams: &Seams, one: i32, most: usize) -> Result<Vec<Influences>> {
    let (extrapolates, count) = (bits.flag(), seams.vertices.len());
    let mut streams = Vec::new();
    for _ in 0..Streams::default().len() {
        streams.push(bits.list::<u32>(3 * most * count)?.into_iter());
    }
    let (mut all, mut guesses) = (memory::with_capacity::<Influences>(count)?, Guesses::default());
    let mut next = |stream: usize| streams[stream].next().ok_or_else(damaged);
    for (links, &around) in seams.vertices.iter().zip(&seams.around) {
        if let Some(&older) = all.get(links[OLDER] as usize)
            && next(DIFFERS)? == 0
        {
            all.push(older);
            continue;
        }
        let (mut own, mut len, mut left) = (Influences::default(), 0, one);
        let mut add = |weight: i32, joint| {
            ensure((0..=left).contains(&weight) && (weight == 0 || len < most))?;
            if weight > 0 {
                (own[len], len, left) = ([weight, joint], len + 1, left - weight);
            }
            Ok(weight)
        };
        guesses.make(&all, around, extrapolates);
        let mut rest =
            guesses.share(one, |joint, predicted, lane| add(predicted.wrapping_add(unzigzag(next(lane)?)), joint))?;
        while rest > 0 {
            let (joint, shortfall) = (next(JOINTS)? as u16, next(SHORTFALLS)?);
            ensure(shortfall < rest as u32)?;
            rest -= add(rest - shortfall as i32, joint.into())?;
        }
        own[..len].sort_unstable_by_key(order);
        all.push(own);
    }
    Ok(all)
}
