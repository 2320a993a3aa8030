//! Stored and packed clips as bytes: those that users have, and damaged ones.

use std::path::PathBuf;
use std::process::Command;

use cmf_runtime::scene::SceneData;
use cmf_runtime::{ErrorKind, Limits, Scene};

use crate::support::*;

/// Stored and packed. They were made from `source`, with its first two clips quantised to 0.001.
fn golden() -> [Vec<u8>; 2] {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../cmf/tests/golden");
    ["clips-v3.cmf", "clips-v3-packed.cmf"].map(|name| std::fs::read(folder.join(name)).unwrap())
}

fn source() -> SceneData {
    let mut data = animated(1);
    data.clips.push(data.clips[1].clone());
    data
}

/// Where a section's bytes begin in a file, and those bytes.
fn section<'a>(file: &'a [u8], tag: &[u8]) -> (usize, &'a [u8]) {
    let bytes = open(file).sections().iter().find(|section| section.tag.starts_with(tag)).unwrap().bytes;
    (bytes.as_ptr().addr() - file.as_ptr().addr(), bytes)
}

fn with_checksum(mut file: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&file[8..]);
    file[4..8].copy_from_slice(&checksum.to_le_bytes());
    file
}

#[test]
fn golden_files_play_to_the_same_bits_for_ever() {
    let files = golden();
    for (clip, error) in [1e-3, 1e-3, 2e-5].into_iter().enumerate() {
        assert!(farthest(&source(), &files[0], clip) <= error);
    }
    for scene in files.each_ref().map(|file| open(file)) {
        let (mut checksum, mut worlds) = (crc32fast::Hasher::new(), vec![[0.0; 16]; scene.node_count()]);
        for (clip, step) in scene.clips().unwrap().iter().flat_map(|clip| (0..70).map(move |step| (clip, step))) {
            let pose = pose_at(&scene, clip, step as f32 / 33.0);
            scene.pose_matrices(&pose, &mut worlds);
            [&pose[..], worlds.as_flattened()].into_iter().for_each(|own| checksum.update(bytemuck::cast_slice(own)));
        }
        assert_eq!(checksum.finalize(), 0xDF6B_B88F);
    }
}

#[test]
fn changed_keys_are_refused_or_play_without_harm() {
    for file in golden() {
        let ((start, keys), mut refusals) = (section(&file, b"KEY"), 0);
        for at in (0..keys.len()).step_by(1 + keys.len() / 3000) {
            let mut changed = file.clone();
            changed[start + at] ^= 1 << (at / 4 % 8);
            let changed = with_checksum(changed);
            match Scene::open(&changed, &Limits::default()).and_then(|scene| Ok((scene.clips()?, scene))) {
                Ok((clips, scene)) => clips.iter().for_each(|clip| drop(pose_at(&scene, clip, 0.6))),
                Err(error) => {
                    assert!(matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Limit), "{error}");
                    refusals += 1;
                }
            }
        }
        assert!(refusals > 50, "{refusals}");
    }
}

#[test]
fn clips_count_against_the_limit_on_memory() {
    let [stored, packed] = golden();
    let limits = Limits { decompressed_bytes: section(&stored, b"KEYS").1.len() as u64 - 1, ..Limits::default() };
    let mut bare = open(&stored).to_data().unwrap();
    bare.clips.clear();
    assert!(Scene::open(&bare.to_bytes(Some(3)).unwrap(), &limits).is_ok());
    assert_eq!(Scene::open(&packed, &limits).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), ignore = "needs a C compiler for this platform")]
fn the_specification_s_player_agrees() {
    let ([file, _], folder) = (golden(), PathBuf::from(env!("CARGO_TARGET_TMPDIR")));
    let scene = open(&file);
    let player = include_str!("../../../../docs/clips.md").split("```c\n").nth(1).unwrap().split("```").next().unwrap();
    let mut rest = vec![0.0; scene.pose_len()];
    scene.rest_pose(&mut rest);
    let list = |words: &[u8]| {
        String::from_iter(words.as_chunks().0.iter().map(|&word| format!("{}u,", u32::from_le_bytes(word))))
    };
    let (keys, rest) = (list(section(&file, b"KEYS").1), list(bytemuck::cast_slice(&rest)));
    let main = format!(
        "#include <stdio.h>\n#include <string.h>\nconst uint32_t keys[] = {{{keys}}}, rest[] = {{{rest}}};
        int main(void) {{
            const uint32_t *clip = keys, *next = keys, weights[{nodes}] = {{[{BODY}] = 10 * {nodes}}};
            float pose[sizeof rest / 4];
            for (int number = 0; number < 3; number++, clip = next)
                for (int step = 0; step < 70; step++) {{
                    memcpy(pose, rest, sizeof rest);
                    next = play(clip, step / 33.0f, weights, pose);
                    fwrite(pose, sizeof pose, 1, stdout);
                }}
        }}",
        nodes = scene.node_count()
    );
    let (code, program) = (folder.join("player.c"), folder.join("player"));
    std::fs::write(&code, [player, &main].concat()).unwrap();
    let compiled = Command::new("cc").args(["-Wall", "-Werror"]).arg(code).args(["-lm", "-o"]).arg(&program).status();
    assert!(compiled.unwrap().success());
    let found = bytemuck::pod_collect_to_vec::<u8, f32>(&Command::new(program).output().unwrap().stdout);
    let clips = scene.clips().unwrap();
    let wanted =
        Vec::from_iter((0..210).flat_map(|step| pose_at(&scene, &clips[step / 70], (step % 70) as f32 / 33.0)));
    assert_eq!(found.len(), wanted.len());
    assert!(found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-5));
}
