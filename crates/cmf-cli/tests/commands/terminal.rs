//! What happens only on a terminal.

use std::fs::File;
use std::io::Read;
use std::os::fd::{FromRawFd, OwnedFd};
use std::ptr::null_mut;

use crate::support::{Desk, TRIANGLE, has};

/// All that a command shows on a terminal of 60 columns and 20 rows.
fn shown(desk: &Desk, line: &str, no_color: bool) -> String {
    let (mut screen, mut device) = (0, 0);
    let mut size = libc::winsize { ws_row: 20, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the pointers are valid or null, and on success both descriptors are new and ours.
    let (mut screen, device) = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut device, null_mut(), null_mut(), &raw mut size), 0);
        (File::from_raw_fd(screen), OwnedFd::from_raw_fd(device))
    };
    // A clone is closed on `exec`, so the children of other tests do not keep the terminal open.
    let device = { device }.try_clone().unwrap();
    let mut command = desk.command(line);
    command.env("TERM", "xterm").envs(no_color.then_some(("NO_COLOR", "1")));
    let mut child = command.stdout(device.try_clone().unwrap()).stderr(device).spawn().unwrap();
    drop(command);
    let mut text = Vec::new();
    // Linux ends a terminal's output with an error.
    let _ = screen.read_to_end(&mut text);
    child.wait().unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn colour_needs_a_terminal_and_obeys_no_color() {
    let desk = Desk::with(&[]);
    for line in ["cmf none.obj a.cmf", "cmf --help"] {
        has(&shown(&desk, line, false), "\x1b[");
        assert!(!shown(&desk, line, true).contains('\x1b'));
    }
    assert!(!desk.fails("cmf none.obj a.cmf", 1, "error").messages.contains('\x1b'));
}

#[test]
fn only_long_work_on_a_terminal_gets_a_progress_bar() {
    let desk = Desk::with(&[("few/a.obj", TRIANGLE)]);
    (0..150).for_each(|number| desk.write(format!("many/{number}.obj"), TRIANGLE));
    has(&shown(&desk, "cmf many out", false), "/150 files");
    assert_eq!(shown(&desk, "cmf many out --quiet", false), "");
    assert!(shown(&desk, "cmf few out", false).starts_with("out: 1 file"));
    assert!(desk.ok("cmf many out").messages.starts_with("out: 150 files"));
}

#[test]
fn a_preview_with_no_output_fills_the_terminal() {
    let desk = Desk::with_knot();
    let colored = shown(&desk, "cmf preview knot.obj -q", false);
    has(&colored, "\x1b[38;2;");
    assert_eq!(Vec::from_iter(colored.lines().map(|line| line.matches('▀').count())), [60; 18]);
    let plain = shown(&desk, "cmf preview knot.obj -q", true);
    assert!(plain.is_ascii() && !plain.contains('\x1b') && plain.contains('#'), "{plain}");
}

#[test]
fn binary_output_never_goes_to_a_terminal() {
    let desk = Desk::with(&[("a.obj", TRIANGLE)]);
    has(&shown(&desk, "cmf a.obj -", true), "binary");
    has(&shown(&desk, "cmf preview a.obj -", true), "binary");
    has(&shown(&desk, "cmf a.obj - --to h", true), "float obj[]");
}
