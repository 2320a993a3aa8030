//! What the user is told. It all goes to standard error, so standard output carries only results.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use cmf::{Converted, SourceInfo, printable};
use indicatif::{ProgressBar, ProgressStyle};

use crate::words;

/// The progress bar, which messages must step around.
static BAR: OnceLock<ProgressBar> = OnceLock::new();

pub fn error(text: &str) {
    line(AnsiColor::Red.on_default().bold(), "error: ", text);
}

/// Names in `text` may come from anywhere, so this is where they are made safe to print.
fn line(style: Style, label: &str, text: &str) {
    let line = format!("{style}{label}{style:#}{}\n", printable(text));
    let line = match anstream::AutoStream::choice(&io::stderr()) {
        anstream::ColorChoice::Never => anstream::adapter::strip_str(&line).to_string(),
        _ => line,
    };
    // One write, so that the lines of a parallel build do not mix. If it fails, nobody is listening.
    let write = || drop(anstream::AutoStream::always(io::stderr()).write_all(line.as_bytes()));
    BAR.get().map_or_else(write, |bar| bar.suspend(write));
}

/// The messages that `--quiet` silences.
#[derive(Clone, Copy)]
pub struct Messages {
    pub quiet: bool,
}

impl Messages {
    pub fn summary(self, text: &str) {
        if !self.quiet {
            line(Style::new(), "", text);
        }
    }

    pub fn note(self, file: &Path, text: &str) {
        if !self.quiet {
            line(AnsiColor::Yellow.on_default().bold(), "note: ", &format!("{}: {text}", file.display()));
        }
    }

    pub fn notes(self, file: &Path, source: &SourceInfo) {
        source.notes.iter().for_each(|note| self.note(file, note));
    }

    /// The input's notes, and one line on what the output lacks.
    pub fn remarks(self, input: &Path, output: &Path, converted: &Converted) {
        self.notes(input, &converted.source);
        converted.saved.notes.iter().for_each(|note| self.note(output, note));
        let left_out = converted.left_out();
        if !left_out.is_empty() {
            let advice = words::scene_advice(converted.losses(), converted.saved.scene.is_some());
            self.note(output, &format!("written without the source's {}{advice}", words::list(&left_out)));
        }
    }

    /// All that there is to say of one conversion.
    pub fn converted(self, input: &Path, output: &Path, converted: &Converted, time: Duration) {
        self.remarks(input, output, converted);
        let Converted { source, saved, .. } = converted;
        let mut facts = Vec::from_iter(saved.scene.iter().flat_map(words::scene));
        facts.extend([words::count(saved.triangles, "triangle"), words::count(saved.vertices, "vertex")]);
        facts.push(format!("{} -> {}", words::bytes(source.bytes), words::bytes(saved.bytes)));
        facts.push(words::time(time));
        facts.extend(words::damage(&saved.damaged_parts));
        facts.extend(words::losses(saved.position_bits.as_slice(), saved.position_error, saved.collapsed));
        facts.extend(saved.scene.iter().flat_map(|own| words::motion_errors([own.influence_error, own.clip_error])));
        facts.extend(source.offset.map(words::offset));
        self.summary(&format!("{}: {}", output.display(), facts.join(", ")));
    }

    /// Shows progress over `files` files of `bytes` in all, if that is long work and someone watches.
    pub fn progress(self, files: usize, bytes: u64) -> Progress {
        let is_long = files >= 100 || bytes >= 16 << 20;
        if self.quiet || !is_long || !io::stderr().is_terminal() {
            return Progress;
        }
        let template =
            if files > 1 { "{spinner} {bar:40} {pos}/{len} files, {elapsed}" } else { "{spinner} {elapsed}" };
        let style = ProgressStyle::with_template(template).expect("the template is sound");
        BAR.get_or_init(|| ProgressBar::new(files as u64).with_style(style))
            .enable_steady_tick(Duration::from_millis(100));
        Progress
    }
}

/// The bar is shown until this is dropped.
pub struct Progress;

impl Progress {
    pub fn advance(&self) {
        BAR.get().inspect(|bar| bar.inc(1));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        BAR.get().inspect(|bar| bar.finish_and_clear());
    }
}
