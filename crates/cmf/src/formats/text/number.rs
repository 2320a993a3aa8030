//! Reading numbers, eight digits at a time.

use std::str::FromStr;

use super::Cursor;

const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// Ten to the powers -32 to 31. Those from 0 to 22 are exact, and the rest within two roundings.
const SCALES: [f64; 64] = {
    let mut scales = [1.0; 64];
    let mut power = 0;
    while power <= 32 {
        let value = 10u128.pow(power as u32) as f64;
        scales[(32 + power) % 64] = value;
        scales[32 - power] = 1.0 / value;
        power += 1;
    }
    scales
};

/// `digits` times ten to the `exponent`.
struct Decimal {
    negative: bool,
    digits: u64,
    exponent: i32,
}

impl Cursor<'_> {
    /// Appends a run of digits to `value`, which wraps after 19, and returns how many there were.
    #[inline(always)]
    pub(crate) fn digits(&mut self, value: &mut u64) -> usize {
        let mut count = 0;
        loop {
            let bytes = self.peek_eight() ^ 0x3030_3030_3030_3030;
            let not_digits = (bytes.wrapping_add(0x7676_7676_7676_7676) | bytes) & 0x8080_8080_8080_8080;
            if not_digits != 0 {
                let len = not_digits.trailing_zeros() as usize / 8;
                // Shifting out what follows the digits shifts in leading zeros.
                let last = eight_digits((bytes << 8) << (56 - 8 * len));
                *value = value.wrapping_mul(POWERS_OF_TEN[len]).wrapping_add(last);
                self.at += len;
                return count + len;
            }
            *value = value.wrapping_mul(POWERS_OF_TEN[8]).wrapping_add(eight_digits(bytes));
            self.at += 8;
            count += 8;
        }
    }

    /// An integer of up to 18 digits with an optional sign, whatever follows it.
    #[inline(always)]
    pub(crate) fn integer(&mut self) -> Option<i64> {
        let negative = self.peek() < b'0' && self.sign();
        let mut value = 0;
        (1..=18).contains(&self.digits(&mut value)).then(|| if negative { -(value as i64) } else { value as i64 })
    }

    /// The word at the cursor as a correctly rounded float, or `None` if it is not a finite
    /// number. A comma may stand for the point. Either way the cursor ends after the word.
    #[inline(always)]
    pub(crate) fn f32(&mut self) -> Option<f32> {
        let start = *self;
        if let Some(Decimal { negative, digits, exponent: exponent @ -32..=18 }) = self.decimal() {
            // The product is within five units in the last place of a double. It rounds to the
            // right float unless it is about half-way between two.
            let wide = digits as i64 as f64 * SCALES[(exponent + 32) as usize];
            let from_half_way = (wide.to_bits() as u32 & 0x1FFF_FFFF).wrapping_sub(0x1000_0000 - 8);
            if from_half_way > 16 {
                return Some(f32::from_bits((wide as f32).to_bits() | u32::from(negative) << 31));
            }
        }
        let value;
        (self.at, value) = start.parse_word::<f32>();
        value.filter(|value| value.is_finite())
    }

    /// The same as a double.
    #[inline(always)]
    pub(crate) fn f64(&mut self) -> Option<f64> {
        let start = *self;
        if let Some(Decimal { negative, digits: digits @ ..0x20_0000_0000_0000, exponent: exponent @ -22..=0 }) =
            self.decimal()
        {
            // Both operands are exact, so the division is the only rounding.
            let value = digits as i64 as f64 / SCALES[(32 - exponent) as usize];
            return Some(if negative { -value } else { value });
        }
        let value;
        (self.at, value) = start.parse_word::<f64>();
        value.filter(|value| value.is_finite())
    }

    /// A coordinate of a position, less `origin`, rounded once.
    #[inline(always)]
    pub(crate) fn coordinate(&mut self, origin: f64) -> Option<f32> {
        if origin == 0.0 { self.f32() } else { self.f64().map(|x| (x - origin) as f32).filter(|x| x.is_finite()) }
    }

    /// For a word that is no finite number: NaN if it spells one that is not finite, else an error.
    #[cold]
    #[cfg(any(feature = "obj", feature = "ply"))]
    pub(crate) fn not_finite(self) -> crate::Result<f32> {
        let (end, number) = self.parse_word::<f64>();
        let word = self.rest()[..end - self.at].to_ascii_lowercase();
        let is_special = word.windows(3).take(5).any(|three| matches!(three, b"nan" | b"inf" | b"ind"));
        if is_special || number.is_some() { Ok(f32::NAN) } else { Err(self.expected("a number")) }
    }

    /// Steps over a sign without a branch, since signs cannot be predicted. True for a minus.
    #[inline(always)]
    fn sign(&mut self) -> bool {
        let byte = self.peek();
        self.at += usize::from((byte == b'-') | (byte == b'+'));
        byte == b'-'
    }

    /// A whole word that is a number whose digits fit 63 bits.
    #[inline(always)]
    fn decimal(&mut self) -> Option<Decimal> {
        let negative = self.sign();
        let (mut digits, mut count, mut exponent) = (0u64, 0, 0);
        // There are few digits before the point, so one at a time is faster.
        while let digit @ ..=9 = self.peek().wrapping_sub(b'0') {
            digits = digits.wrapping_mul(10).wrapping_add(digit.into());
            self.at += 1;
            count += 1;
        }
        if self.peek() | 2 == b'.' {
            self.at += 1;
            let fraction = self.digits(&mut digits);
            count += fraction;
            exponent = -(fraction.min(99) as i32);
        }
        if self.peek() > b' ' {
            if self.peek() | 0x20 == b'e' {
                self.at += 1;
                exponent += self.integer()?.clamp(-999, 999) as i32;
            }
            // What a `#` means is for the slow path to say.
            (self.peek() != b'#' && self.at_word_end()).then_some(())?;
        }
        ((1..=19).contains(&count) && digits <= i64::MAX as u64).then_some(Decimal { negative, digits, exponent })
    }

    /// The standard library's reading of the word, and where the word ends.
    #[cold]
    fn parse_word<T: FromStr>(mut self) -> (usize, Option<T>) {
        let rest = self.rest();
        let start = self.at;
        // The `#` in Windows' `1.#QNAN` and `-1.#IND` starts no comment.
        let is_special = |cursor: &Self| {
            let after = cursor.rest().get(..4).unwrap_or_default();
            [b"#QNA", b"#SNA", b"#IND", b"#INF"].iter().any(|special| after.eq_ignore_ascii_case(*special))
        };
        while !self.at_word_end() || is_special(&self) {
            self.at += 1;
        }
        let word = str::from_utf8(&rest[..self.at - start]).unwrap_or_default();
        (self.at, word.parse().or_else(|_| word.replacen(',', ".", 1).parse()).ok())
    }
}

/// The number whose digits are the bytes, the first in the lowest bits.
#[inline(always)]
pub(super) fn eight_digits(bytes: u64) -> u64 {
    let pairs = (bytes.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_FFFF_0000_FFFF;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn assert_like_std(word: &str) {
        let cursor = Cursor::new(0, word.as_bytes());
        let (narrow, wide) = (word.parse::<f32>().ok(), word.parse::<f64>().ok());
        assert_eq!({ cursor }.f32().map(f32::to_bits), narrow.filter(|x| x.is_finite()).map(f32::to_bits), "{word}");
        assert_eq!({ cursor }.f64().map(f64::to_bits), wide.filter(|x| x.is_finite()).map(f64::to_bits), "{word}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_spelling_reads_as_std_reads_it(word in "[-+]?[0-9]{0,12}(\\.[0-9]{0,14})?([eE][-+]?[0-9]{0,2})?") {
            assert_like_std(&word);
        }

        #[test]
        fn numbers_near_half_way_round_as_std_rounds_them(bits in 0x2000_0000u32..0x6000_0000, digits in 7usize..20) {
            let half_way = f64::from(f32::from_bits(bits)).midpoint(f32::from_bits(bits + 1).into());
            assert_like_std(&format!("{half_way:.digits$e}"));
        }
    }

    #[test]
    fn commas_are_points_and_windows_specials_are_not_numbers() {
        let read = |word: &str| Cursor::new(0, word.as_bytes()).f32();
        assert_eq!(read("-0,5"), Some(-0.5));
        assert_eq!(read("0,50000000000000000000000"), Some(0.5));
        assert_eq!(read("1.5#a comment"), Some(1.5));
        assert_eq!(read("1.#a comment"), Some(1.0));
        for word in ["1.#QNAN", "-1.#IND00", "1,#INF", "nan", "inf", "1e39", "1,2,3", "1.5x", ".", "-", "1e", ""] {
            assert_eq!(read(word), None, "{word}");
        }
    }
}
