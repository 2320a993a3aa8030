//! Version 3, stored and packed: opening it, playing its clips and packing it again. The checksum is repaired, so
//! that changes reach the decoder.

#![no_main]

use cmf::{PosedVertex, Repeat, Scene};
use cmf_fuzz::{LIMITS, check_refusal};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(checked) = input.get(8..) else { return };
    let file = [b"\x89CMF", &crc32fast::hash(checked).to_le_bytes(), checked].concat();
    if let Err(error) = Scene::open_with_threads(&file, &LIMITS, 1).and_then(|scene| play(&scene).and(rewrite(&scene)))
    {
        check_refusal(&error);
    }
});

/// As a game does it.
fn play(scene: &Scene) -> cmf::Result<()> {
    let (mut vertices, mut worlds) = (vec![0; scene.vertex_bytes()], vec![[0.0; 16]; scene.node_count()]);
    scene.decode(&mut vertices, &mut vec![0; scene.index_bytes()])?;
    let (mut pose, mut other) = (vec![0.0; scene.pose_len()], vec![0.0; scene.pose_len()]);
    for clip in scene.clips()?.iter().take(8) {
        for share in [-0.3, 0.0, 0.37, 1.0, 1e30, f32::NAN] {
            clip.sample(share * clip.duration(), Repeat::Once, &mut pose);
            clip.sample(share * clip.duration(), Repeat::Loop, &mut other);
        }
        scene.blend(&mut pose, &other, 0.5, None);
    }
    scene.pose_matrices(&pose, &mut worlds);
    for (number, node) in scene.nodes().enumerate().filter(|(_, node)| node.mesh.is_some()).take(8) {
        let geometry = &scene.geometries()[scene.meshes()[node.mesh.unwrap()].geometry];
        let mut matrices = vec![worlds[number]; node.skin.map_or(1, |skin| scene.skin(skin).joints.len())];
        node.skin.inspect(|&skin| scene.skin_matrices(skin, &worlds, &mut matrices));
        let mut posed = vec![PosedVertex::default(); geometry.description.vertex_count as usize];
        scene.deform(number, &vertices[geometry.vertices()], &pose, &matrices, &mut posed);
    }
    Ok(())
}

/// What is quantised must come back from a packed file as it went in.
fn rewrite(scene: &Scene) -> cmf::Result<()> {
    let mut data = scene.to_data()?;
    data.quantize_clips(None)?;
    let (clips, file) = (data.clips.clone(), data.to_bytes(Some(3))?);
    let again = Scene::open(&file, &Default::default()).and_then(|scene| scene.to_data()).unwrap();
    assert!(again.clips.iter().map(|clip| &clip.tracks).eq(clips.iter().map(|clip| &clip.tracks)));
    Ok(())
}
