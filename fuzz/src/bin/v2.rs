//! Version 2, stored and packed. The checksum is repaired, so that changes reach the decoder.

#![no_main]

use cmf::{Format, LoadOptions, SaveOptions, Source, Target, View};
use cmf_fuzz::{LIMITS, check_refusal};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(checked) = input.get(8..) else { return };
    let file = [b"\x89CMF", &crc32fast::hash(checked).to_le_bytes(), checked].concat();
    match decode(&file) {
        Ok(is_packed) => {
            cmf_fuzz::convert(&file, Format::Cmf);
            repack(&file, !is_packed);
        }
        Err(error) => check_refusal(&error),
    }
});

/// As an engine does it. Returns whether the file is packed.
fn decode(file: &[u8]) -> cmf::Result<bool> {
    let view = View::open_with_threads(file, &LIMITS, 1)?;
    let model = view.description();
    let mut vertices = vec![0; model.vertex_count as usize * model.layout.as_floats().stride];
    let mut indices = vec![0; model.index_bytes() as usize];
    view.decode_floats(&mut vertices, &mut indices)?;
    // An engine hands these to the GPU unchecked.
    for bytes in indices.chunks(model.index_size()) {
        let index = bytes.iter().rev().fold(0, |index, &byte| index << 8 | u32::from(byte));
        assert!(index < model.vertex_count);
    }
    Ok(view.is_packed())
}

/// From version 2 to version 2 the buffers never become a mesh, so the writers meet the input's own.
fn repack(file: &[u8], compress: bool) {
    let load = LoadOptions { limits: LIMITS, threads: 1, ..LoadOptions::default() };
    let save = SaveOptions { compress, threads: 1, ..SaveOptions::default() };
    let mut again = Vec::new();
    match cmf::convert(Source::Bytes(file), Target::Writer(&mut again), &load, &save) {
        Ok(_) => assert_eq!(decode(&again).unwrap(), compress),
        Err(error) => check_refusal(&error),
    }
}
