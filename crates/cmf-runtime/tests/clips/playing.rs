//! Looping, blending, deforming and bounds.

use cmf_runtime::Repeat;
use cmf_runtime::scene::{Motion, Node, SceneData};
use glam::{Quat, Vec3};

use crate::support::*;

#[test]
fn a_time_is_clamped_or_loops() {
    let lift = clip("", vec![linear(0, Motion::Translation, &[0.0, 2.0], &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0])]);
    let file =
        SceneData { nodes: vec![Node::default()], clips: vec![lift], ..Default::default() }.to_bytes(None).unwrap();
    let clip = open(&file).clip(0).unwrap();
    let cases = [(0.5, 0.5, 0.5), (2.0, 2.0, 0.0), (8.25, 2.0, 0.25), (-0.5, 0.0, 1.5), (f32::NAN, 0.0, 0.0)];
    for (time, once, looped) in cases {
        for (repeat, wanted) in [(Repeat::Once, once), (Repeat::Loop, looped)] {
            let mut pose = [0.0; 10];
            clip.sample(time, repeat, &mut pose);
            assert_eq!(pose[0], wanted, "{time} {repeat:?}");
        }
    }
}

#[test]
fn updating_writes_only_what_moves() {
    let file = animated(2).to_bytes(None).unwrap();
    let scene = open(&file);
    let (clip, mut pose) = (scene.clip(0).unwrap(), vec![0.0; scene.pose_len()]);
    scene.rest_pose(&mut pose);
    scene.split_pose_mut(&mut pose).0[SWORD].scale = [7.0; 3];
    clip.update(0.4, Repeat::Once, &mut pose);
    let mut wanted = pose_at(&scene, &clip, 0.4);
    scene.split_pose_mut(&mut wanted).0[SWORD].scale = [7.0; 3];
    assert_eq!(pose, wanted);
}

#[test]
fn a_blend_follows_its_weight_and_its_mask() {
    let file = animated(3).to_bytes(None).unwrap();
    let scene = open(&file);
    let [from, to] = [0, 1].map(|clip| pose_at(&scene, &scene.clip(clip).unwrap(), 0.7));
    let mut mask = vec![0.5; scene.node_count()];
    scene.mask_below(3, &mut mask);
    assert_eq!(Vec::from_iter((0..mask.len()).filter(|&node| mask[node] != 0.0)), [3, 4, 5, SWORD]);
    for mask in [None, Some(&mask[..])] {
        let mut pose = from.clone();
        scene.blend(&mut pose, &to, 0.25, mask);
        let share = |node: usize| mask.map_or(0.25, |mask| 0.25 * mask[node]);
        let [own, from, to] = [&pose, &from, &to].map(|pose| scene.split_pose(pose));
        for (node, ((own, from), to)) in own.0.iter().zip(from.0).zip(to.0).enumerate() {
            let rotation = Quat::from_array(from.rotation).lerp(Quat::from_array(to.rotation), share(node));
            assert!(rotation.abs_diff_eq(Quat::from_array(own.rotation), 1e-6));
            assert!(Vec3::from(from.scale).lerp(to.scale.into(), share(node)).abs_diff_eq(own.scale.into(), 1e-6));
        }
        assert!((own.1[0] - (from.1[0] + share(BODY) * (to.1[0] - from.1[0]))).abs() < 1e-6);
    }
}

#[test]
fn normals_stay_square_to_a_stretched_and_mirrored_surface() {
    let file = character(&mut Random(4)).to_bytes(None).unwrap();
    let (scene, scale) = (open(&file), Vec3::new(-1.0, 2.0, 0.5));
    let mut pose = vec![0.0; scene.pose_len()];
    scene.rest_pose(&mut pose);
    let (before, root) = (deformed(&scene, &pose), Quat::from_array(scene.node(0).transform.rotation));
    scene.split_pose_mut(&mut pose).0[0].scale = scale.into();
    for (before, after) in before.iter().zip(deformed(&scene, &pose)) {
        let wanted = root * (root.inverse() * Vec3::from(before.normal) / scale).normalize_or_zero();
        assert!(wanted.abs_diff_eq(after.normal.into(), 1e-4));
    }
    assert!(before.iter().any(|vertex| vertex.normal != [0.0; 3]));
}

#[test]
fn a_clip_s_bounds_hold_all_through_it_and_are_not_loose() {
    for data in (0..8).map(animated) {
        let file = data.clone().to_bytes(None).unwrap();
        for (number, clip) in data.clips.iter().enumerate() {
            let points =
                times_in(clip).into_iter().flat_map(|time| reference(&data, number, time).split_off(SWORD + 1));
            let real = cmf_runtime::Bounds::around(points.map(|point| point.as_vec3().into()));
            let bounds = open(&file).clip_info(number).bounds;
            assert_eq!(bounds.union(real), bounds);
            assert!(bounds.size() < 2.0 * real.size(), "{bounds:?} {real:?}");
        }
    }
}
