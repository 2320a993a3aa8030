//! FBX. ufbx parses it, and this is for what we do with its result: baked, posed, and as a scene.

#![no_main]

use cmf::{Edits, Format, Layout, LoadOptions, SaveOptions, Source, Target};
use cmf_fuzz::{LIMITS, check_refusal};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    cmf_fuzz::convert(input, Format::Fbx);
    let plain = LoadOptions { format: Some(Format::Fbx), limits: LIMITS, threads: 1, ..LoadOptions::default() };
    let posed = LoadOptions { edits: Edits { clip: Some("0".into()), time: 0.3, ..Edits::default() }, ..plain.clone() };
    cmf::load_bytes(input, &posed).err().inspect(check_refusal);

    let (mut file, scene) = (Vec::new(), SaveOptions { layout: Some(Layout::V3), threads: 1, ..Default::default() });
    match cmf::convert(Source::Bytes(input), Target::Writer(&mut file), &plain, &scene) {
        Ok(_) => drop(cmf::Scene::open(&file, &Default::default()).expect("a scene that was written must open")),
        Err(error) => check_refusal(&error),
    }
});
