//! glTF with its buffer as the side file, and GLB.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    cmf_fuzz::convert(input, cmf::Format::Gltf);
    cmf_fuzz::convert_scene(input, cmf::Format::Gltf);
});
