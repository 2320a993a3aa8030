//! Signals in the middle of a save.

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use crate::support::{Desk, launcher, run};

/// Sends `signals` to a save that is stuck with its temporary file open, because its material
/// library is a pipe that nobody reads. Returns the signal that ended it and the files left.
fn interrupt(setting: &str, signals: &[&str]) -> (Option<i32>, Vec<String>) {
    let desk = Desk::with_knot();
    desk.write("a.obj", "old");
    run(desk.program(&["mkfifo".into()]).arg("a.mtl"), 0);
    let script = format!("{setting}; exec \"$@\" knot.obj a.obj --force");
    let mut shell = desk.program(&["sh".into(), "-c".into(), script.into(), "sh".into()]);
    // A test that runs in the background inherits an ignored SIGINT.
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut shell, || {
            [libc::SIGINT, libc::SIGHUP].into_iter().for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
            Ok(())
        })
    };
    let mut child = shell.args(launcher("cmf")).spawn().unwrap();
    while desk.files("").len() == 4 {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it began to write");
        std::thread::sleep(Duration::from_millis(2));
    }
    for signal in signals {
        run(&mut desk.program(&["sh".into(), "-c".into(), format!("kill -s {signal} {}", child.id()).into()]), 0);
    }
    let ended = child.wait().unwrap().signal();
    assert_eq!(desk.text("a.obj"), "old");
    (ended, desk.files(""))
}

#[test]
fn ctrl_c_and_its_kin_leave_no_temporary_file() {
    for (name, number) in [("INT", libc::SIGINT), ("TERM", libc::SIGTERM), ("HUP", libc::SIGHUP)] {
        let (ended, files) = interrupt(":", &[name]);
        assert_eq!(ended, Some(number));
        assert_eq!(files, ["a.mtl", "a.obj", "knot.mtl", "knot.obj"]);
    }
}

#[test]
fn a_kill_leaves_the_old_file_whole() {
    assert_eq!(interrupt(":", &["KILL"]).0, Some(libc::SIGKILL));
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    assert_eq!(interrupt("trap '' HUP", &["HUP", "TERM"]).0, Some(libc::SIGTERM));
}
