//! Images that are files, and their copies.

use std::fs;
use std::path::PathBuf;

use cmf::ImageSlot::{self, *};
use cmf::{Converted, ErrorKind, FolderJob, Images, Layout, LoadOptions, PixelFormat, SaveOptions};
use tempfile::TempDir;

use super::pictures::*;
use crate::samples::layout;
use crate::support::assert_fails;

/// A folder with `in/maps/wood.png` and an empty `out`.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        ["in/maps", "out"].iter().for_each(|folder| fs::create_dir_all(project.path(folder)).unwrap());
        project.write("in/maps/wood.png", &png(&ramps([32, 16])).bytes);
        project.add("a", "map_Kd maps/wood.png");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.path(name), bytes).unwrap();
    }

    fn add(&self, stem: &str, maps: &str) {
        let model = format!("mtllib {stem}.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
        self.write(&format!("in/{stem}.obj"), model.as_bytes());
        self.write(&format!("in/{stem}.mtl"), format!("newmtl m\n{maps}\n").as_bytes());
    }

    fn convert(&self, from: &str, to: &str, options: &SaveOptions) -> cmf::Result<Converted> {
        cmf::convert(&self.path(from), &self.path(to), &LoadOptions::default(), options)
    }

    /// Without the lists of copies.
    fn outputs(&self) -> Vec<String> {
        let names = |folder: &'static str| {
            let entries = fs::read_dir(self.path("out").join(folder)).into_iter().flatten();
            entries.map(move |entry| format!("{folder}{}", entry.unwrap().file_name().display()))
        };
        let is_output = |name: &String| name != "maps" && !name.ends_with(".cmf-images");
        let mut names = Vec::from_iter(names("").chain(names("maps/")).filter(is_output));
        names.sort();
        names
    }

    /// The path in a slot of a model, and the file that it leads to.
    fn image(&self, model: &str, slot: ImageSlot) -> (String, Vec<u8>) {
        let mesh = cmf::load(self.path(model), &LoadOptions::default()).unwrap().mesh;
        let path = mesh.materials()[0].textures[slot].clone();
        (path.clone(), fs::read(self.path(model).with_file_name("").join(path)).unwrap())
    }
}

#[test]
fn a_copy_takes_its_source_s_place_and_follows_it() {
    let project = Project::new();
    for size in [[32, 16], [8, 8]] {
        project.write("in/maps/wood.png", &png(&ramps(size)).bytes);
        let converted = project.convert("in/a.obj", "out/a.cmf", &bc()).unwrap();
        assert_eq!(project.outputs(), ["a.cmf", "maps/wood.ktx2"]);
        assert_eq!(open(&project.image("out/a.cmf", BaseColor).1).size(), size);
        assert!(converted.saved.notes.is_empty());
        assert!(converted.source.side_files.iter().any(|file| file.ends_with("maps/wood.png")));
    }
}

#[test]
fn embedding_linking_and_copying_out_all_work() {
    let (project, with) = (Project::new(), |images| SaveOptions { images: Some(images), ..bc() });
    project.convert("in/a.obj", "out/a.cmf", &with(Images::Embed)).unwrap();
    let linked = project.convert("in/a.obj", "out/b.cmf", &with(Images::Link)).unwrap();
    assert_eq!(linked.saved.notes, ["images that are only linked stay as they are"]);
    assert_eq!(project.image("out/b.cmf", BaseColor).0, "../in/maps/wood.png");
    project.convert("out/a.cmf", "out/c.cmf", &SaveOptions { compress: true, ..with(Images::Copy) }).unwrap();
    assert_eq!(project.outputs(), ["a.cmf", "b.cmf", "c.cmf", "c_wood.ktx2"]);
    assert!(open(&project.image("out/c.cmf", BaseColor).1).is_compressed());
}

#[test]
fn no_result_replaces_an_artist_s_file_or_another_use_s() {
    let project = Project::new();
    project.write("in/maps/wood.ktx2", b"an artist's");
    project.add("b", "norm maps/wood.png");
    let small = SaveOptions { max_image_size: Some(8), ..layout(Layout::V2) };
    project.convert("in/a.obj", "in/small.cmf", &small).unwrap();
    assert_eq!(project.image("in/small.cmf", BaseColor).0, "maps/wood-8.png");
    let notes = project.convert("in/a.obj", "in/a.cmf", &bc()).unwrap().saved.notes;
    assert!(notes[0].contains("\"maps/wood.ktx2\" is not replaced"), "{notes:?}");
    project.convert("in/b.obj", "in/b.cmf", &bc()).unwrap();
    assert_eq!(open(&project.image("in/a.cmf", BaseColor).1).format(), PixelFormat::Bc7Srgb);
    assert_eq!(open(&project.image("in/b.cmf", Normal).1).format(), PixelFormat::Bc5);
    assert_eq!(fs::read(project.path("in/maps/wood.ktx2")).unwrap(), b"an artist's");
}

#[test]
fn merged_images_of_one_name_are_told_apart_by_all_their_sources() {
    let project = Project::new();
    for (stem, path, value) in [("a", "rough.png", 40), ("b", "maps/rough.png", 90)] {
        project.write(&format!("in/{path}"), &png(&drawn([4, 4], |_, _| [value, value, value, 255])).bytes);
        project.add(stem, &format!("map_Pm maps/wood.png\nmap_Pr {path}"));
        project.convert(&format!("in/{stem}.obj"), &format!("out/{stem}.cmf"), &bc()).unwrap();
    }
    let [(path, a), (_, b)] = ["out/a.cmf", "out/b.cmf"].map(|model| project.image(model, Roughness));
    assert_eq!(path, "maps/wood_rough.ktx2");
    let [a, b] = [a, b].map(|file| levels(&file)[0][(0, 0)][1]);
    assert!(a.abs_diff(40) <= 1 && b.abs_diff(90) <= 1, "{a} and {b}");
}

#[test]
fn a_missing_image_is_a_note_and_a_damaged_one_leaves_no_output() {
    let project = Project::new();
    project.add("b", "map_Kd maps/wood.png\nmap_Pr maps/rough.png");
    for damaged in [&png(&drawn([16, 16], noise)).bytes[..200], b"no image at all"] {
        project.write("in/maps/rough.png", damaged);
        let result = project.convert("in/b.obj", "out/b.cmf", &bc());
        assert_fails(result, ErrorKind::Invalid, &["b.obj: image \"maps/rough.png\": "]);
        assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 0);
    }
    fs::remove_file(project.path("in/maps/rough.png")).unwrap();
    let notes = project.convert("in/b.obj", "out/b.cmf", &bc()).unwrap().saved.notes;
    assert_eq!(notes, ["image \"maps/rough.png\": no such file"]);
    assert_eq!(project.outputs(), ["b.cmf", "maps/wood.ktx2"]);
}

#[test]
fn a_job_gives_the_bytes_of_single_conversions_also_past_its_memory() {
    // As pixel art, each is 1.4 MB and quick to make.
    let (project, count) = (Project::new(), 14);
    for number in 0..count {
        let image = file(drawn([512, 512], |x, _| [number, x as u8, 0, 255]), image::ImageFormat::Bmp);
        let mesh = model(blocky(BaseColor, Default::default()), vec![(BaseColor, image)]);
        cmf::save(&mesh, project.path(&format!("in/{number}.cmf")), &layout(Layout::V2)).unwrap();
    }
    let job = FolderJob::new(project.path("in"), project.path("out"));
    for (images, stem) in [(Images::Embed, "inside"), (Images::Copy, "beside")] {
        for number in 0..count {
            let [from, to] =
                [format!("in/{number}.cmf"), format!("out/{stem}{number}.cmf")].map(|name| project.path(&name));
            job.convert(&from, &to, &LoadOptions::default(), &SaveOptions { images: Some(images), ..bc() }).unwrap();
        }
    }
    let has_temporary = || project.outputs().iter().any(|name| name.ends_with(".tmp"));
    assert!(has_temporary());
    drop(job);
    assert!(!has_temporary());
    for number in [0, count - 2, count - 1] {
        project.convert(&format!("in/{number}.cmf"), "out/alone.cmf", &bc()).unwrap();
        let read = |name: &str| fs::read(project.path(name)).unwrap();
        assert!(read("out/alone.cmf") == read(&format!("out/inside{number}.cmf")));
        assert_eq!(
            levels(&project.image(&format!("out/beside{number}.cmf"), BaseColor).1)[0][(9, 9)].0,
            [number, 9, 0, 255]
        );
    }
}

#[test]
fn a_job_keeps_a_source_whose_images_it_would_replace() {
    let project = Project::new();
    let path = project.path("in/own.cmf");
    cmf::save(&with_every_use(), &path, &layout(Layout::V2)).unwrap();
    let job = FolderJob::new(project.path("in"), project.path("in"));
    let result = job.convert(&path, &path, &LoadOptions::default(), &bc());
    assert_fails(result, ErrorKind::Protected, &["would lose its original images"]);
}
