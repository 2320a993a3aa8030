//! What was there stays whole.

use crate::support::{BROKEN, Desk, KNOT_TRIANGLES, SQUARE, TRIANGLE};

#[test]
fn a_failure_leaves_the_old_output() {
    let desk = Desk::with(&[("a.cmf", "old"), ("a.obj", BROKEN)]);
    desk.fails("cmf a.obj a.cmf", 1, "line 4");
    assert_eq!(desk.text("a.cmf"), "old");
    assert_eq!(desk.files(""), ["a.cmf", "a.obj"]);
}

#[test]
fn files_that_people_made_are_replaced_only_with_force() {
    for (line, precious) in [
        ("bob -obj a.bob", "a.obj"),
        ("bob -c knot.obj", "knot.h"),
        ("cmf knot.obj second.obj", "second.obj"),
        ("cmf knot.obj paint.obj", "paint.mtl"),
        ("cmf knot.obj scene.glb", "scene.glb"),
        ("cmf . out --to h --only collars", "out/knot.h"),
        ("cmf knot.obj a.cmf --depfile Makefile", "Makefile"),
        ("cmf . out --depfile texture.png", "texture.png"),
        ("cmf knot.obj notes.txt --to cmf", "notes.txt"),
        ("cmf knot.obj buffer.bin --to bob", "buffer.bin"),
        ("cmf knot.obj Makefile --to ibo", "Makefile"),
        ("cmf preview knot.obj texture.png --size 16", "texture.png"),
    ] {
        let desk = Desk::with_knot();
        if line.contains("a.bob") {
            desk.ok("cmf knot.obj a.bob");
        }
        desk.write(precious, TRIANGLE);
        let before = desk.files("");
        desk.fails(line, 1, "--force");
        assert_eq!((desk.text(precious), desk.files("")), (TRIANGLE.into(), before));
        desk.ok(&format!("{line} --force"));
        assert_ne!(desk.read(precious), TRIANGLE.as_bytes());
        // Now it is ours.
        desk.ok(line);
    }
}

#[test]
fn a_depfile_is_known_by_its_rules() {
    let desk = Desk::with(&[("a.obj", SQUARE)]);
    for ours in ["", "a.cmf:\n", "b.glb: my\\ b.obj $$.mtl\n$$.mtl:\nc/d.cmf: d.fbx\n", "a.cmf: a.mtl\na.mtl:\n"] {
        desk.write("a.d", ours);
        desk.ok("cmf a.obj a.cmf --depfile a.d");
        assert_eq!(desk.text("a.d"), "a.cmf: a.obj\n");
    }
    for theirs in
        ["all: a.cmf\n", "a.cmf: a.obj\n\tcmf a.obj a.cmf\n", "# mine\na.cmf: a.obj\n", "a.h: b.h c.h\n", "\n"]
    {
        desk.write("a.d", theirs);
        desk.fails("cmf a.obj a.cmf --depfile a.d", 1, "--force");
        assert_eq!(desk.text("a.d"), theirs);
    }
}

#[test]
fn a_folder_job_replaces_a_source_only_if_nothing_is_lost() {
    let desk = Desk::with_knot();
    desk.write("only/keep", "");
    for (made_with, lossy, harmless) in [
        ("--layout v2", "--pack", "-c --lods 1"),
        ("--layout v2", "--layout classic", "--tangents"),
        ("--layout v2 --lods 2", "--lods 1", "--lods 3"),
        ("--layout v1 --tangents", "--layout classic", "--layout v2"),
        ("--pack", "--pack --position-bits 9", "--pack"),
        ("--pack", "--only collars", "--lods 1"),
        ("", "--pack", "-c"),
        ("", "-v", "--layout v1"),
        ("", "--scale 2", ""),
        ("", "--recompute-normals", ""),
    ] {
        desk.ok(&format!("cmf knot.obj only/a.cmf {made_with}"));
        let before = desk.read("only/a.cmf");
        desk.fails(&format!("cmf only only {lossy}"), 1, "--force");
        assert!(desk.read("only/a.cmf") == before && desk.files("only") == ["a.cmf", "keep"], "{lossy}");
        desk.ok(&format!("cmf only only {harmless}"));
        desk.ok(&format!("cmf only only {lossy} --force"));
        assert!(desk.read("only/a.cmf") != before, "{lossy}");
    }
}

#[test]
fn an_output_may_be_its_own_input() {
    let desk = Desk::with_knot();
    desk.ok("cmf knot.obj a.cmf");
    let stored = desk.read("a.cmf");
    desk.ok("cmf a.cmf ./a.cmf -c");
    assert!(desk.read("a.cmf").len() < stored.len());
    desk.ok("cmf a.cmf a.cmf");
    assert!(desk.read("a.cmf") == stored);
}

#[test]
fn two_writers_leave_one_whole_file() {
    let desk = Desk::with_knot();
    desk.write("square.obj", SQUARE);
    let lines = ["cmf -q knot.obj a.cmf", "cmf -q square.obj a.cmf"].repeat(4);
    let writers = Vec::from_iter(lines.into_iter().map(|line| desk.command(line).spawn().unwrap()));
    let successes = writers.into_iter().filter_map(|mut writer| writer.wait().unwrap().success().then_some(())).count();
    // Windows may refuse to replace a file that another writer is looking at.
    assert!(successes >= if cfg!(windows) { 1 } else { 8 });
    assert!([2, KNOT_TRIANGLES].contains(&desk.mesh("a.cmf").triangle_count()));
    assert_eq!(desk.files(""), ["a.cmf", "knot.mtl", "knot.obj", "square.obj"]);
}

#[cfg(unix)]
mod unix {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;

    use crate::support::{Desk, SQUARE, has, launcher, run};

    /// Runs `cmf` in a shell that has run `setting`.
    fn after(desk: &Desk, setting: &str, arguments: &str, status: i32) -> String {
        let mut shell = desk.program(&["sh".into(), "-c".into(), format!("{setting}; exec \"$@\" {arguments}").into()]);
        run(shell.arg("sh").args(launcher("cmf")), status).messages
    }

    #[test]
    fn permissions_are_the_usual_ones_or_the_old_ones() {
        let desk = Desk::with(&[("a.obj", SQUARE)]);
        let mode = || desk.path("a.cmf").metadata().unwrap().mode() & 0o777;
        after(&desk, "umask 027", "a.obj a.cmf", 0);
        assert_eq!(mode(), 0o640);
        after(&desk, "umask 002", "a.obj a.cmf", 0);
        assert_eq!(mode(), 0o640);
    }

    #[test]
    fn links_and_pipes_are_written_through() {
        let desk = Desk::with(&[("a.obj", SQUARE), ("real/a.cmf", "old")]);
        symlink("real/a.cmf", desk.path("link.cmf")).unwrap();
        desk.ok("cmf a.obj link.cmf");
        assert!(desk.path("link.cmf").is_symlink() && desk.mesh("real/a.cmf").triangle_count() == 2);

        symlink("a.obj", desk.path("trap.cmf")).unwrap();
        desk.fails("cmf a.obj trap.cmf", 1, "--force");

        run(desk.program(&["mkfifo".into()]).arg("pipe.cmf"), 0);
        let mut writer = desk.command("cmf -q a.obj pipe.cmf").spawn().unwrap();
        assert_eq!(desk.read("pipe.cmf"), desk.read("real/a.cmf"));
        assert!(writer.wait().unwrap().success() && desk.path("pipe.cmf").metadata().unwrap().file_type().is_fifo());
    }

    #[test]
    fn running_out_of_room_leaves_the_old_file_and_no_other() {
        let desk = Desk::with_knot();
        desk.write("a.cmf", "old");
        has(&after(&desk, "ulimit -f 8", "knot.obj a.cmf", 1), "error: a.cmf: ");
        assert_eq!(desk.text("a.cmf"), "old");
        assert_eq!(desk.files(""), ["a.cmf", "knot.mtl", "knot.obj"]);
        if cfg!(target_os = "linux") {
            has(&after(&desk, "exec > /dev/full", "knot.obj -", 1), "standard output: No space left");
        }
    }

    /// Each part takes a few small allocations, which are the ones that Rust cannot let fail.
    #[test]
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    fn running_out_of_memory_is_an_error_and_leaves_the_old_file() {
        let parts = String::from_iter((0..1_000_000).map(|part| format!("g {part}\nf 1 2 3\n")));
        let desk = Desk::with(&[("a.obj", &format!("{SQUARE}{parts}")), ("a.cmf", "old")]);
        for megabytes in (80..160).step_by(10) {
            let cap = format!("ulimit -v {}", megabytes << 10);
            has(&after(&desk, &cap, "a.obj a.cmf --layout v2", 1), "out of memory");
            assert_eq!(desk.files(""), ["a.cmf", "a.obj"]);
        }
        assert_eq!(desk.text("a.cmf"), "old");
    }

    #[test]
    fn a_read_only_folder_is_an_error() {
        let desk = Desk::with(&[("a.obj", SQUARE), ("a.cmf", "old")]);
        // Root may write anywhere, so it gives way to another user, who needs a copy within reach.
        let mut words = launcher("cmf");
        run(desk.program(&["cp".into()]).arg(words.pop().unwrap()).arg("cmf"), 0);
        words.push(desk.path("cmf").into());
        let mut command = desk.program(&words);
        if desk.path("cmf").metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        for (name, mode) in [("cmf", 0o755), ("a.obj", 0o644), ("a.cmf", 0o666), ("", 0o555)] {
            fs::set_permissions(desk.path(name), Permissions::from_mode(mode)).unwrap();
        }
        let messages = run(command.args(["a.obj", "a.cmf"]), 1).messages;
        fs::set_permissions(desk.path(""), Permissions::from_mode(0o700)).unwrap();
        has(&messages.to_lowercase(), "a.cmf: permission denied");
        assert_eq!(desk.text("a.cmf"), "old");
    }
}
