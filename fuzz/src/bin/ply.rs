//! PLY, text and binary.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| cmf_fuzz::convert(input, cmf::Format::Ply));
