//! Keeping a cut-out as full in a small image as in the large one.
//!
//! Averaging pulls the alpha of thin things under the cutoff, so leaves would thin out with distance. As in
//! Ignacio Castaño's "Computing Alpha Mipmaps", alpha is stretched until the same share is drawn.

use cmf_runtime::Channel;

use crate::images::pixels::Pixels;

/// How far values are kept from the cutoff, so that the errors of their blocks seldom carry them across.
const MARGIN: usize = 4;

pub(super) struct Coverage {
    channel: usize,
    /// The least value that is drawn. It is not 0.
    cutoff: usize,
    /// The share of the pixels that are.
    share: f64,
}

impl Coverage {
    pub(super) fn of(pixels: &Pixels, (channel, cutoff): (Channel, u8)) -> Self {
        let drawn = pixels.values.iter().filter(|pixel| pixel[channel as usize] >= cutoff).count();
        Self { channel: channel as usize, cutoff: cutoff.into(), share: drawn as f64 / pixels.values.len() as f64 }
    }

    /// Gives a smaller copy of the image this coverage, as nearly as its pixels allow.
    pub(super) fn restore(&self, pixels: &mut Pixels) {
        // How many pixels have each value or more.
        let mut drawn = [0usize; 257];
        pixels.values.iter().for_each(|pixel| drawn[usize::from(pixel[self.channel])] += 1);
        (0..256).rev().for_each(|value| drawn[value] += drawn[value + 1]);

        // What was there never vanishes altogether.
        let wanted = self.share * pixels.values.len() as f64;
        let miss = |least: &usize| (drawn[*least] as f64 - wanted).abs();
        let best = (1..256).filter(|&least| drawn[least] > 0).min_by(|a, b| miss(a).total_cmp(&miss(b)));
        let Some(best) = best.filter(|&best| self.share > 0.0 && drawn[best] != drawn[self.cutoff]) else { return };

        // Clear and solid stay as they are. The others move to either side of the cutoff, as if the middle of
        // the gap between them had been there.
        let gap = drawn[best..].iter().take_while(|&&count| count == drawn[best]).count();
        let middle = best + (gap - 1) / 2;
        let [last_hidden, first_drawn] = [self.cutoff.saturating_sub(1 + MARGIN), (self.cutoff + MARGIN).min(255)];
        let stretched: [u8; 256] = std::array::from_fn(|value| match value < middle {
            true => value * last_hidden / middle,
            false => 255 - (255 - value) * (255 - first_drawn) / (255 - middle).max(1),
        } as u8);
        // A grey image stays grey.
        let channels = if self.channel == Channel::Alpha as usize { 3..4 } else { 0..3 };
        for value in pixels.values.iter_mut().flat_map(|pixel| &mut pixel[channels.clone()]) {
            *value = stretched[usize::from(*value)];
        }
    }
}
