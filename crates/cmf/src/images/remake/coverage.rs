//! Keeping a cut-out as full in a small image as in the large one.
//!
//! Averaging pulls the alpha of thin things under the cutoff, so leaves would thin out with distance. As in
//! Ignacio Castaño's "Computing Alpha Mipmaps", alpha is stretched until the same share is drawn.

use cmf_runtime::Channel;

use crate::images::pixels::Pixels;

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

        // The middle of the gap between the values that are drawn and the others moves to the cutoff, so that
        // the blocks' errors are least likely to cross it. Clear and solid stay as they are.
        let least_drawn = best + drawn[best..].iter().take_while(|&&count| count == drawn[best]).count() - 1;
        let (from, to) = ((best - 1 + least_drawn) as f32 / 2.0, self.cutoff as f32 - 0.5);
        let stretched: [u8; 256] = std::array::from_fn(|value| match value as f32 {
            low if low <= from => ((low * to / from + 0.5) as usize).min(self.cutoff - 1) as u8,
            high => ((255.5 - (255.0 - high) * (255.0 - to) / (255.0 - from)) as usize).max(self.cutoff) as u8,
        });
        // A grey image stays grey.
        let channels = if self.channel == Channel::Alpha as usize { 3..4 } else { 0..3 };
        for value in pixels.values.iter_mut().flat_map(|pixel| &mut pixel[channels.clone()]) {
            *value = stretched[usize::from(*value)];
        }
    }
}
