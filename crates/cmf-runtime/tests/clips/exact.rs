//! Clips that keep their keys.

use cmf_runtime::scene::{ClipData, Motion, Node, SceneData};

use crate::support::*;

#[test]
fn keys_come_back_stored_and_compressed() {
    for level in [None, Some(3)] {
        let data = animated(1);
        let file = data.clone().to_bytes(level).unwrap();
        assert_eq!(open(&file).to_data().unwrap().clips, data.clips);
        // The same from bytes that are not aligned.
        assert_eq!(open(&[&[0], &file[..]].concat()[1..]).to_data().unwrap().clips, data.clips);
    }
}

#[test]
fn they_play_as_their_tracks_say() {
    for data in (0..8).map(animated) {
        let file = data.clone().to_bytes(None).unwrap();
        for clip in 0..data.clips.len() {
            assert!(farthest(&data, &file, clip) < 2e-5, "{}", farthest(&data, &file, clip));
        }
    }
}

#[test]
fn a_scene_needs_no_mesh_and_a_clip_no_track() {
    let clips = vec![
        ClipData::default(),
        clip("lift", vec![linear(0, Motion::Translation, &[0.0, 2.0], &[0.0, 0.0, 0.0, 0.0, 4.0, 0.0])]),
    ];
    for level in [None, Some(3)] {
        let file = SceneData { nodes: vec![Node::default()], clips: clips.clone(), ..SceneData::default() };
        let file = file.to_bytes(level).unwrap();
        let scene = open(&file);
        assert_eq!((scene.find_clip("lift"), scene.find_clip("lif"), scene.clip_count()), (Some(1), None, 2));
        let clips = scene.clips().unwrap();
        assert_eq!([0, 1].map(|clip| pose_at(&scene, &clips[clip], 0.5)[1]), [0.0, 1.0]);
    }
}

#[test]
fn a_bad_track_is_an_error_that_names_its_clip() {
    let moves = |times: &[f32]| linear(0, Motion::Translation, times, &[0.0; 6]);
    let cases = [
        (vec![moves(&[1.0, 0.5])], "the times of its keys fall"),
        (vec![moves(&[0.0, f32::NAN])], "time is not a finite number"),
        (vec![moves(&[0.0, 3.0])], "a key after the clip's end"),
        (vec![moves(&[0.0, 1.0]); 2], "two change the same thing"),
        (vec![moves(&[0.0, 0.1, 0.2, 0.3])], "a value for each key"),
        (vec![moves(&[0.0])], "too many or too few floats"),
        (vec![linear(0, Motion::Scale, &[], &[])], "no keys"),
        (vec![linear(0, Motion::Scale, &[0.0], &[f32::INFINITY; 3])], "not a finite number"),
        (vec![linear(99, Motion::Scale, &[0.0], &[1.0; 3])], "node 99: the node does not exist"),
        (vec![linear(SWORD, Motion::Weights, &[0.0], &[1.0])], "the node has no morph targets"),
        (vec![linear(BODY, Motion::Weights, &[0.0], &[1.0; 3])], "too many or too few floats"),
    ];
    for (tracks, fault) in cases {
        let clips = vec![ClipData { duration: 2.0, ..clip("bad", tracks) }];
        let message = SceneData { clips, ..character(&mut Random(0)) }.to_bytes(None).unwrap_err().to_string();
        assert!(message.starts_with("clip 0 (\"bad\"): ") && message.contains(fault), "{message}");
    }
}
