//! Builds libcmf, then compiles and runs the C programs in `c/` and those in the manual.

#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const CRATE: &str = env!("CARGO_MANIFEST_DIR");
const STRICT: [&str; 5] = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"];

/// The folder that holds the shared library. Cargo builds only Rust libraries for tests.
static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    succeed(Command::new(env!("CARGO")).args(["build", "--lib", "--target-dir"]).arg(target).current_dir(CRATE));
    target.join("debug")
});

fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}: {}\n{printed}", output.status);
    printed
}

/// Compiles a program and runs it in `folder`. Returns what it printed.
fn run_in(folder: &Path, compiler: &str, language: &[&str], source: &Path) -> String {
    let (program, library) = (folder.join("program"), LIBRARY.display());
    let paths = [format!("-I{CRATE}/include"), format!("-L{library}"), format!("-Wl,-rpath,{library}")];
    let mut compile = Command::new(compiler);
    compile.args(language).args(STRICT).arg(source).args(paths).args(["-lcmf", "-lm", "-pthread", "-o"]);
    succeed(compile.arg(&program));
    let golden = Path::new(CRATE).join("../cmf/tests/golden");
    // Cargo's search path for tests could lead to another build of the library.
    succeed(Command::new(program).env_remove("LD_LIBRARY_PATH").env("GOLDEN", golden).current_dir(folder))
}

fn run(compiler: &str, language: &[&str], name: &str) {
    let folder = tempfile::tempdir().unwrap();
    let printed = run_in(folder.path(), compiler, language, &Path::new(CRATE).join(format!("tests/c/{name}.c")));
    assert_eq!(printed, "", "the library prints nothing");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.filter(|name| name.starts_with('.')).count(), 0, "temporary files are left");
}

fn run_c(name: &str) {
    run("cc", &["-std=c99"], name);
}

#[test]
fn a_program_for_the_original_header_works_as_c_and_cpp() {
    run_c("original");
    run("c++", &["-std=c++11", "-xc++"], "original");
}

#[test]
fn plain_triangles() {
    run_c("plain");
}

#[test]
fn opening() {
    run_c("open");
}

#[test]
fn writing() {
    run_c("write");
}

#[test]
fn reports_and_errors_in_a_program_s_own_words() {
    run_c("reports");
}

#[test]
fn materials_and_images() {
    run_c("materials");
}

#[test]
fn gpu_images() {
    run_c("gpu_images");
}

#[test]
fn conventions_and_index_padding() {
    run_c("buffers");
}

#[test]
fn scenes() {
    run_c("scenes");
}

#[test]
fn levels() {
    run_c("levels");
}

#[test]
#[cfg(target_os = "linux")]
fn characters() {
    run_c("characters");
}

#[test]
#[cfg(target_os = "linux")]
fn threads() {
    run_c("threads");
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn running_out_of_memory() {
    run_c("memory");
}

#[test]
fn the_manual_s_programs_print_what_it_says() {
    let page = |name| fs::read_to_string(Path::new(CRATE).join("../../docs").join(name)).unwrap();
    let manual = ["c.md", "c-scenes.md"].map(page).concat();
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("example.c");
    let programs = Vec::from_iter(manual.split("```c\n").skip(1).map(|rest| rest.split_once("```").unwrap().0));
    assert_eq!(programs.len(), 9);
    for program in programs {
        fs::write(&source, program).unwrap();
        let promised = program.split_once("/* Prints: ").unwrap().1.split_once(" */").unwrap().0;
        assert_eq!(run_in(folder.path(), "cc", &["-std=c99"], &source).trim(), promised);
    }
}
