//! Real clips, from a source to what a game plays.

use std::path::Path;

use cmf::scene::{ClipData, Motion};
use cmf::{Bounds, Edits, LoadOptions, PosedVertex, Repeat, SaveOptions, Scene};
use glam::Vec3;

use super::support::*;
use crate::support::{cases, files_below, required_corpus};

/// A scene with its vertices.
struct Player<'a> {
    scene: Scene<'a>,
    vertices: Vec<u8>,
}

impl<'a> Player<'a> {
    fn new(file: &'a [u8]) -> Self {
        let scene = open(file).unwrap();
        let mut vertices = vec![0; scene.vertex_bytes()];
        scene.decode(&mut vertices, &mut vec![0; scene.index_bytes()]).unwrap();
        Self { scene, vertices }
    }

    /// By the tracks' own sampling, in full precision.
    fn reference(&self, clip: &ClipData, time: f32) -> Vec<f32> {
        let mut pose = vec![0.0; self.scene.pose_len()];
        self.scene.rest_pose(&mut pose);
        let (transforms, weights) = self.scene.split_pose_mut(&mut pose);
        for track in &clip.tracks {
            let own = match track.motion {
                Motion::Translation => &mut transforms[track.node].translation[..],
                Motion::Rotation => &mut transforms[track.node].rotation,
                Motion::Scale => &mut transforms[track.node].scale,
                Motion::Weights => &mut weights[self.scene.weight_range(track.node)],
            };
            let mut value = vec![0.0; own.len()];
            track.sample(time.into(), &mut value);
            own.iter_mut().zip(value).for_each(|(own, value)| *own = value as f32);
        }
        pose
    }

    /// The vertices of each node that is drawn.
    fn points(&self, pose: &[f32]) -> Vec<Vec3> {
        let (scene, mut posed) = (&self.scene, Vec::<PosedVertex>::new());
        let mut worlds = vec![[0.0; 16]; scene.node_count()];
        scene.pose_matrices(pose, &mut worlds);
        for (number, node) in scene.nodes().enumerate().filter(|(_, node)| node.is_drawn()) {
            let (geometry, start) = (&scene.geometries()[scene.meshes()[node.mesh.unwrap()].geometry], posed.len());
            let mut matrices = vec![worlds[number]; node.skin.map_or(1, |skin| scene.skin(skin).joints.len())];
            node.skin.inspect(|&skin| scene.skin_matrices(skin, &worlds, &mut matrices));
            posed.resize(start + geometry.description.vertex_count as usize, PosedVertex::default());
            scene.deform(number, &self.vertices[geometry.vertices()], pose, &matrices, &mut posed[start..]);
        }
        posed.iter().map(|vertex| vertex.position.into()).collect()
    }
}

fn around(points: &[Vec3]) -> Bounds {
    Bounds::around(points.iter().map(Vec3::to_array))
}

/// The farthest that one of some of the `points` is from the nearest of the `others`.
fn gap(points: &[Vec3], others: &[Vec3]) -> f32 {
    let nearest = |point: &Vec3| others.iter().map(|other| point.distance_squared(*other)).fold(f32::MAX, f32::min);
    points.iter().step_by(1 + points.len() / 200).map(nearest).fold(0.0, f32::max).sqrt()
}

/// Looks at about so many `moments` of each clip.
fn assert_plays_as_its_source(path: &Path, moments: usize) {
    let (source, load) = (std::fs::read(path).unwrap(), LoadOptions::default());
    let forms = [stored(), SaveOptions { compress: false, ..packed() }, packed()];
    let files = forms.clone().map(|save| converted(&source, &load, &save).unwrap());
    let [exact, quantized, packed] = files.each_ref().map(|(file, _)| Player::new(file));
    let size = around(&exact.points(&exact.reference(&ClipData::default(), 0.0))).size() as f32;
    let worst = files[2].1.saved.scene.as_ref().unwrap().clip_error.unwrap_or(0.0) as f32;
    assert!(worst <= size / 1999.9, "{path:?}: {worst}");

    for (number, tracks) in cmf::load_scene(path, &load).unwrap().scene.clips.iter().enumerate() {
        let [exact_clip, clip, same] = [&exact, &quantized, &packed].map(|own| own.scene.clip(number).unwrap());
        let (decoded, info) = (packed.scene.clip_data(number).unwrap(), packed.scene.clip_info(number));
        assert!(info.error <= worst && decoded == quantized.scene.clip_data(number).unwrap());
        let keys = tracks.tracks.iter().map(|track| &track.times).max_by_key(|times| times.len());
        let keys = keys.into_iter().flat_map(|times| times.iter().copied().step_by(1 + times.len() / moments));
        for (step, time) in
            (0..=moments).map(|step| tracks.duration * step as f32 / (moments as f32 - 0.3)).chain(keys).enumerate()
        {
            let what = format!("{path:?}, clip {number} at {time}");
            let [exact_pose, pose, same] = [&exact_clip, &clip, &same].map(|clip| {
                let mut pose = vec![0.0; exact.scene.pose_len()];
                clip.sample(time, Repeat::Once, &mut pose);
                pose
            });
            assert_eq!(pose, same, "{what}");
            // Each on the mesh as it is before rounding.
            let (wanted, slack) = (exact.points(&exact.reference(tracks, time)), 1e-5 * size);
            for (pose, error) in
                [(&exact_pose, 0.0), (&pose, info.error), (&exact.reference(&decoded, time), info.error)]
            {
                let found = exact.points(pose).iter().zip(&wanted).map(|(a, b)| a.distance(*b)).fold(0.0, f32::max);
                assert!(found <= error + slack, "{what}: {found} is past {error}");
            }
            let rounded = packed.points(&pose);
            assert_eq!(info.bounds.union(around(&rounded)), info.bounds, "{what}");
            if step == moments / 3 {
                assert!(gap(&rounded, &wanted).max(gap(&wanted, &rounded)) <= size / 500.0, "{what}");
                let edits = Edits { clip: Some(number.to_string()), time: time.into(), ..Edits::default() };
                let baked = cmf::load_bytes(&source, &LoadOptions { edits, ..load.clone() }).unwrap().mesh;
                let corners = Vec::from_iter(baked.positions().corners().map(Vec3::from));
                assert!(gap(&corners, &wanted) <= slack, "{what}");
            }
        }
    }

    for (from, to) in [(1, 2), (2, 1), (2, 2)] {
        let again = converted(&files[from].0, &load, &forms[to]).unwrap().0;
        assert!(data(&again).clips == data(&files[to].0).clips, "{path:?}");
    }
}

#[test]
fn each_case_plays_as_its_source_stored_quantised_and_packed() {
    let mut paths = files_below(&cases());
    paths.retain(|path| path.starts_with(cases().join("animated")) && path.extension().unwrap() == "gltf");
    assert!(paths.len() >= 16);
    paths.iter().for_each(|path| assert_plays_as_its_source(path, 60));
}

#[test]
#[ignore = "needs CMF_CORPUS"]
fn each_character_does() {
    let folder = required_corpus().with_file_name("models").join("characters");
    for (name, moments) in
        [("knight", 8), ("mannequin", 8), ("robot", 20), ("greenman", 200), ("pab", 60), ("cmu", 500)]
    {
        assert_plays_as_its_source(&folder.join(name).with_extension("glb"), moments);
    }
}

#[test]
fn the_error_can_be_asked_for_and_a_quantised_scene_can_be_edited() {
    let source = std::fs::read(cases().join("animated/morph-then-skin.gltf")).unwrap();
    let convert = |source: &[u8], scale, clip_error| {
        let load = LoadOptions { edits: Edits { scale, ..Edits::default() }, ..LoadOptions::default() };
        let (file, converted) = converted(source, &load, &SaveOptions { clip_error, ..packed() }).unwrap();
        (file, converted.saved.scene.unwrap().clip_error.unwrap())
    };
    let (usual, loose) = (convert(&source, 1.0, None), convert(&source, 1.0, Some(0.05)));
    assert!(usual.1 < 0.002 && (0.002..0.0501).contains(&loose.1), "{} {}", usual.1, loose.1);
    let larger = convert(&usual.0, 3.0, None).0;
    let [before, after] = [&usual.0, &larger].map(|file| {
        let player = Player::new(file);
        player.points(&player.reference(&player.scene.clip_data(0).unwrap(), 0.6))
    });
    assert!(gap(&Vec::from_iter(before.iter().map(|point| 3.0 * point)), &after) < 0.01);
}
