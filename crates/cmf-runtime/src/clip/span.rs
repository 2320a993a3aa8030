//! Finding the keys on either side of a time.

/// Before the first key and after the last, both keys are that one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) keys: [usize; 2],
    /// How far the time is from the one to the other, from 0 to 1.
    pub(crate) share: f32,
    /// The seconds between them.
    pub(crate) length: f32,
}

impl Span {
    /// There must be a time, and they must not fall. Of several keys at the very time, the last counts.
    #[inline(always)]
    pub(crate) fn at(times: &[f32], time: f32) -> Self {
        let (first, last) = (times[0], times.len() - 1);
        // Most keys are evenly spaced, and then no search is needed.
        let guess = ((time - first) * (last as f32 / (times[last] - first))) as u32 as usize;
        let keys = match times.get(guess..).and_then(<[f32]>::first_chunk) {
            Some(&[start, end]) if start <= time && time < end => [guess, guess + 1],
            _ => {
                let next = times.partition_point(|&key| key <= time);
                [next.saturating_sub(1), next.min(last)]
            }
        };
        let (start, length) = (times[keys[0]], times[keys[1]] - times[keys[0]]);
        Self { keys, share: if length > 0.0 { (time - start) / length } else { 0.0 }, length }
    }
}
