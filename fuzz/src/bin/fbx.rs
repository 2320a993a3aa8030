//! FBX. ufbx parses it, and this is for what we do with its result.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| cmf_fuzz::convert(input, cmf::Format::Fbx));
