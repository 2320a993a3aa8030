//! `cmf preview MODEL [OUT.png]`

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::Instant;

use clap::builder::styling::{RgbColor, Style};
use cmf::{Edits, Frames, Picture, PreviewOptions, Source};

use crate::failure::{Failure, Result, forbid};
use crate::flags::Preview;
use crate::input::{self, is_pipe};
use crate::{interrupt, words};

pub fn run(flags: &Preview) -> Result {
    let (start, output, on_terminal) = (Instant::now(), flags.output.as_deref(), io::stdout().is_terminal());
    let is_png = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    forbid([
        (output.is_none() && !on_terminal, "there is no terminal to draw in; name a .png file"),
        (output.is_some_and(is_pipe) && on_terminal, "a PNG is binary; send it to a file or a pipe"),
        (output.is_some_and(|path| !is_png(path) && !is_pipe(path)), "the picture's name must end in .png"),
    ])?;
    // Centring lets a model far from the origin load, and the picture is the same.
    let edits = Edits { center: true, only: flags.only.clone(), exclude: flags.exclude.clone(), ..Edits::default() };
    let load = flags.reading.options(flags.clips.added_to(edits)?, &flags.running);
    let default = PreviewOptions::default();
    let options = PreviewOptions {
        mode: flags.mode,
        size: flags.size.unwrap_or_else(|| if output.is_some() { default.size } else { terminal_pixels() }),
        view: flags.view.unwrap_or(default.view),
        up: flags.up,
        threads: load.threads,
    };
    options.validate().map_err(Failure::usage)?;

    let (messages, name) = (flags.running.messages(), input::name(&flags.model));
    let progress = messages.progress(1, input::size(&flags.model));
    let moving = flags.clips.clip.as_deref().filter(|_| flags.clips.time.is_none() && output.is_some());
    let (picture, source, count) = input::read(&flags.model, |source| {
        if let Some(clip) = moving {
            let frames = Frames::load(source, clip, &load)?;
            let picture = cmf::preview_clip(&frames, &options).map_err(|error| error.in_file(name))?;
            let count = words::count(1 + picture.later_frames.len(), "frame");
            return Ok((picture, frames.source, count));
        }
        let loaded = match source {
            Source::Path(path) => cmf::load(path, &load),
            Source::Bytes(bytes) => cmf::load_bytes(bytes, &load),
        }?;
        let picture = cmf::preview(&loaded.mesh, &options).map_err(|error| error.in_file(name))?;
        Ok((picture, loaded.source, words::count(loaded.mesh.triangle_count(), "triangle")))
    })?;
    drop(progress);
    match output {
        None => draw_in_terminal(&picture)?,
        Some(path) if is_pipe(path) => {
            io::stdout().write_all(&picture.to_png()?).and_then(|()| io::stdout().flush())?
        }
        Some(path) => {
            interrupt::clean_up_on_signals()?;
            picture.save(path, flags.force)?;
        }
    }
    messages.notes(name, &source);
    picture.notes.iter().for_each(|note| messages.note(name, note));
    let time = words::time(start.elapsed());
    let ([width, height], name) = (picture.size, output.filter(|path| !is_pipe(path)).unwrap_or(name).display());
    messages.summary(&format!("{name}: {count}, {width}x{height}, {time}"));
    Ok(())
}

/// A character holds two pixels, one above the other. Two rows stay free for the summary and the prompt.
fn terminal_pixels() -> [u32; 2] {
    let (columns, rows) = terminal_size::terminal_size().map_or((80, 24), |(columns, rows)| (columns.0, rows.0));
    let height = 2 * u32::from(rows.saturating_sub(2));
    [u32::from(columns).min(2 * height), height].map(|side| side.clamp(16, 4096))
}

fn draw_in_terminal(picture: &Picture) -> io::Result<()> {
    const SHADES: &[u8] = b"   .:-=+*#%@";
    let has_color = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let width = picture.size[0] as usize;
    let mut text = Vec::new();
    for rows in picture.pixels.chunks(2 * width) {
        for (upper, lower) in rows[..width].iter().zip(&rows[rows.len() - width..]) {
            if has_color {
                let color = |&[red, green, blue]: &[u8; 3]| Some(RgbColor(red, green, blue).into());
                write!(text, "{}▀", Style::new().fg_color(color(upper)).bg_color(color(lower)))?;
            } else {
                let brightness = |pixel: &[u8; 3]| usize::from(pixel[0].max(pixel[1]).max(pixel[2]));
                text.push(SHADES[(brightness(upper) + brightness(lower)).saturating_sub(80) * SHADES.len() / 431]);
            }
        }
        text.extend(if has_color { &b"\x1b[0m\n"[..] } else { b"\n" });
    }
    anstream::AutoStream::always(io::stdout()).write_all(&text)
}
