//! What the tests share.

use std::env::consts::{ARCH, OS};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use cmf::{Edits, LoadOptions, Mesh, Normals};
use tempfile::TempDir;

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
/// Has every attribute that the original BOB needs.
pub const SQUARE: &str = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nvt 0 0\nvt 1 0.25\nvn 0 0 1\n\
    f 1/1/1 2/2/1 3/2/1\nf 1/1/1 3/2/1 4/1/1\n";
pub const BROKEN: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n";
/// So far from the origin that it needs `--center`.
pub const FAR: &str = "v 5000000.1 0 0\nv 5000001.1 0 0\nv 5000000.1 1 0\nf 1 2 3\n";
pub const KNOT_TRIANGLES: usize = 3612;

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The words that start `cmf` or `bob`, through the emulator that cargo runs this test in, if any.
pub fn launcher(name: &str) -> Vec<OsString> {
    let program = if name == "bob" { env!("CARGO_BIN_EXE_bob") } else { env!("CARGO_BIN_EXE_cmf") };
    let (start, system) = (format!("CARGO_TARGET_{}_", ARCH.to_uppercase()), OS.to_uppercase());
    let is_runner = |key: &str| key.starts_with(&start) && key.contains(&system) && key.ends_with("_RUNNER");
    // Inside Wine, one Windows program starts another by itself.
    let runner = std::env::vars_os().find(|(key, _)| cfg!(unix) && key.to_str().is_some_and(is_runner));
    let runner = runner.map(|(_, words)| words.into_string().unwrap()).unwrap_or_default();
    runner.split_whitespace().map(OsString::from).chain([std::path::absolute(program).unwrap().into()]).collect()
}

/// An empty folder to run the commands in.
pub struct Desk(TempDir);

impl Desk {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    /// With the example model.
    pub fn with_knot() -> Self {
        let desk = Self::with(&[]);
        for name in ["knot.obj", "knot.mtl"] {
            desk.write(name, fs::read(repository().join("examples").join(name)).unwrap());
        }
        desk
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(&name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The model in a file, with no normals made.
    pub fn mesh(&self, name: &str) -> Mesh {
        let edits = Edits { normals: Normals::AsStored, ..Edits::default() };
        cmf::load(self.path(name), &LoadOptions { edits, ..LoadOptions::default() }).unwrap().mesh
    }

    /// The names of all but folders under `folder`, in order.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        files.map(|file| file.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/")).collect()
    }

    /// A command line such as `cmf a.obj a.cmf`, ready to run here.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.program(&launcher(words.next().unwrap()));
        command.args(words);
        command
    }

    pub fn program(&self, words: &[OsString]) -> Command {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.0.path()).stdin(Stdio::null());
        for name in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        run(&mut self.command(line), 0)
    }

    /// Checks that the command ends with `status` and says `cause`.
    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, cause: &str) -> Ran {
        let ran = run(&mut self.command(line), status);
        has(&ran.messages, cause);
        ran
    }

    /// What `cmf info --json` says of a file.
    #[track_caller]
    pub fn info(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice::<serde_json::Value>(&self.ok(&format!("cmf info --json {name}")).output).unwrap()[0]
            .take()
    }
}

pub struct Ran {
    pub output: Vec<u8>,
    pub messages: String,
}

impl Ran {
    pub fn text(&self) -> &str {
        str::from_utf8(&self.output).unwrap()
    }
}

/// Runs a command that must end with `status`.
#[track_caller]
pub fn run(command: &mut Command, status: i32) -> Ran {
    let Output { status: ended, stdout, stderr } = command.output().unwrap();
    let messages = String::from_utf8(stderr).unwrap();
    assert_eq!(ended.code(), Some(status), "{command:?} said: {messages}");
    Ran { output: stdout, messages }
}

#[track_caller]
pub fn has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}
