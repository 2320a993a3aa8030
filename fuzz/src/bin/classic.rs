//! Classic and version 1 CMF, which their magic tells apart, and BOB's two layouts, which have none.

#![no_main]

use cmf::Format;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let formats: &[_] = if input.starts_with(b"COLUMBUS") { &[Format::Cmf] } else { &[Format::Bob, Format::Ibo] };
    formats.iter().for_each(|&format| cmf_fuzz::convert(input, format));
});
