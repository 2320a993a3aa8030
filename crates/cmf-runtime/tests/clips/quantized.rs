//! The promise of quantised clips, and what they fall back on to keep it.

use cmf_runtime::scene::{Interpolation, Motion, Node, SceneData, Track, Transform};
use cmf_runtime::{Bounds, ErrorKind};
use glam::Quat;

use crate::support::*;

/// Checks the promise, and returns the quantised scene.
#[track_caller]
fn quantized(source: &SceneData, error: f64) -> SceneData {
    let mut data = source.clone();
    let worst = f64::from(data.quantize_clips(Some(error)).unwrap());
    let file = data.clone().to_bytes(None).unwrap();
    for clip in 0..data.clips.len() {
        // Playing in 32 bits has an error of its own.
        let (found, stated) = (farthest(source, &file, clip), f64::from(open(&file).clip_info(clip).error));
        assert!(found <= stated + 2e-5 && stated <= worst && worst as f32 <= error as f32, "{found} {stated} {worst}");
    }
    data
}

#[test]
fn no_vertex_strays_past_the_error_at_any_time() {
    let mut used_up = 0;
    for (seed, error) in (0..24).zip([1e-3, 1e-2, 4e-4].into_iter().cycle()) {
        let clips = quantized(&animated(seed), error).clips;
        used_up +=
            clips.iter().flat_map(|clip| &clip.quantized).filter(|own| f64::from(own.error()) > error / 2.0).count();
    }
    // A clip of a few wild keys may be smaller as it is.
    assert!(used_up >= 40, "{used_up}");
}

#[test]
fn the_usual_error_is_a_share_of_the_size_at_rest() {
    let mut data = animated(1);
    let file = data.clone().to_bytes(None).unwrap();
    let (scene, mut pose) = (open(&file), vec![0.0; 10 * data.nodes.len() + 2]);
    scene.rest_pose(&mut pose);
    let size = Bounds::around(deformed(&scene, &pose)[SWORD + 1..].iter().map(|vertex| vertex.position)).size();
    let share = f64::from(data.quantize_clips(None).unwrap()) / size * 2000.0;
    assert!((0.9..1.0001).contains(&share), "{share}");
    assert_eq!(data.quantize_clips(Some(0.0)).unwrap_err().kind(), ErrorKind::Options);
}

#[test]
fn packing_loses_nothing_and_converting_again_changes_no_bit() {
    let data = quantized(&animated(2), 1e-3);
    let files = [None, Some(3)].map(|level| data.clone().to_bytes(level).unwrap());
    for file in &files {
        let mut again = open(file).to_data().unwrap();
        assert_eq!(again.clips, data.clips);
        again.quantize_clips(None).unwrap();
        assert_eq!(again.clips, data.clips);
    }
    assert_eq!(open(&files[0]).to_data().unwrap().to_bytes(Some(3)).unwrap(), files[1]);
    let exact = animated(2).to_bytes(Some(3)).unwrap();
    assert!(5 * open(&files[1]).clip_info(0).bytes < open(&exact).clip_info(0).bytes);
}

#[test]
fn an_edit_to_a_track_or_to_the_rest_pose_is_never_lost() {
    let edits: [fn(&mut SceneData); 3] = [
        |data| data.clips[0].tracks[0].values[0] += 1.0,
        |data| data.clips[0].tracks.truncate(3),
        |data| data.nodes[2].transform = Transform::default(),
    ];
    for edit in edits {
        let mut data = quantized(&animated(3), 1e-3);
        edit(&mut data);
        assert_eq!(open(&data.clone().to_bytes(Some(3)).unwrap()).clip_data(0).unwrap().tracks, data.clips[0].tracks);
    }
}

#[test]
fn what_16_bits_cannot_hold_stays_exact() {
    let mut source = animated(4);
    source.clips.truncate(1);
    source.clips[0].tracks[0].values.iter_mut().for_each(|value| *value *= 60.0);
    let tracks = &quantized(&source, 1e-3).clips[0].tracks;
    assert!(tracks[0] == source.clips[0].tracks[0] && tracks[1] != source.clips[0].tracks[1]);
    assert_eq!(quantized(&animated(4), 1e-7).clips[0].tracks, animated(4).clips[0].tracks);
}

#[test]
fn a_wheel_may_spin_by_almost_half_a_turn_a_key_and_a_part_may_vanish() {
    let times = Vec::from_iter((0..9).map(|key| key as f32 / 4.0));
    let turns = Vec::from_iter(times.iter().flat_map(|time| Quat::from_rotation_y(12.5 * time).to_array()));
    let scales = linear(7, Motion::Scale, &[0.0, 1.0, 1.0, 2.0], &[[1.0; 3], [0.0; 3], [-1.0; 3], [1.0; 3]].concat());
    let jumps = Track { interpolation: Interpolation::Step, ..linear(9, Motion::Rotation, &times, &turns) };
    let clips = vec![clip("", vec![linear(2, Motion::Rotation, &times, &turns), scales, jumps])];
    let data = quantized(&SceneData { clips, ..character(&mut Random(5)) }, 1e-3);
    assert!(data.clips[0].quantized.is_some());
}

#[test]
fn nodes_with_no_mesh_are_kept_near_too() {
    let mut source = animated(6);
    source.nodes.truncate(JOINTS);
    source.clips.truncate(1);
    assert!(quantized(&source, 1e-3).clips[0].quantized.is_some());
}

/// So many swords in a row. Each of the first `doors` swings at a time of its own.
fn level(swords: usize, doors: usize) -> (SceneData, Vec<Track>) {
    let place = |x| Transform { translation: [x as f32 / 1024.0, 0.0, 0.0], ..Transform::default() };
    let nodes = Vec::from_iter((0..swords).map(|x| Node { mesh: Some(1), transform: place(x), ..Node::default() }));
    let turns = [Quat::IDENTITY, Quat::from_rotation_x(1.0)].map(|turn| turn.to_array()).concat();
    let swing = |door| linear(door, Motion::Rotation, &[door as f32, door as f32 + 0.5], &turns);
    (SceneData { nodes, skins: Vec::new(), ..character(&mut Random(7)) }, (0..doors).map(swing).collect())
}

#[test]
fn a_door_costs_the_same_in_any_level() {
    let sizes = [2, 20_000].map(|swords| {
        let (level, tracks) = level(swords, 1);
        let mut data = SceneData { clips: vec![clip("open", tracks)], ..level };
        data.quantize_clips(Some(1e-3)).unwrap();
        let file = data.to_bytes(None).unwrap();
        let info = open(&file).clip_info(0).bounds;
        assert!(info.max[0] >= (swords - 1) as f32 / 1024.0 + 0.1 && info.min[1] < -0.8 * 1f32.sin());
        (open(&file).clip_info(0).bytes, open(&file).clip(0).unwrap().bytes())
    });
    assert!(sizes[0] == sizes[1] && sizes[0].0 < 150, "{sizes:?}");
}

#[test]
fn very_many_nodes_with_times_of_their_own_do_not_multiply() {
    let (level, tracks) = level(5000, 5000);
    let mut data = SceneData { clips: vec![clip("wave", tracks.clone())], ..level };
    assert_eq!(data.quantize_clips(None).unwrap(), 0.0);
    assert_eq!(data.clips[0].tracks, tracks);
    let bounds = open(&data.to_bytes(None).unwrap()).clip_info(0).bounds;
    assert!(bounds.max[0] >= 5.0 && bounds.min[1] < -0.8 * 1f32.sin() && bounds.size() < 20.0);
}
