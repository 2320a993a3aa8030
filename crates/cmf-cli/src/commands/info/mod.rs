//! `cmf info FILE...`

mod facts;
mod figures;
mod json;
mod lines;
mod scene_json;
mod scene_text;
mod text;

use std::io::{self, Write};

use cmf::{Edits, Inspected, InspectedScene, Layout, LoadOptions, Source, setting};
use facts::Facts;

use crate::failure::{self, Result};
use crate::flags::{Info, Models};
use crate::input;

pub fn run(Info { json, models: Models { files, reading, running } }: &Info) -> Result {
    let options = reading.options(Edits::default(), running);
    let (mut stdout, mut reports, mut failed) = (io::stdout().lock(), Vec::new(), 0);
    for (number, file) in files.iter().enumerate() {
        let name = input::name(file);
        match input::read(file, |source| Found::of(source, &options)) {
            Ok(found) if *json => reports.push(json::report(name, &found.facts())),
            Ok(found) => {
                let facts = found.facts();
                running.messages().notes(name, facts.source);
                let gap = if number > failed { "\n" } else { "" };
                write!(stdout, "{gap}{}", text::report(name, &facts))?;
            }
            Err(failure) => {
                failure.report();
                failed += 1;
            }
        }
    }
    if *json {
        stdout.write_all(json::document(&reports).as_bytes())?;
    }
    failure::unless_any(failed)
}

enum Found {
    /// With the scene that it was baked from, if that holds more.
    Mesh(Box<Inspected>, Option<InspectedScene>),
    Scene(InspectedScene),
}

impl Found {
    fn of(source: Source, options: &LoadOptions) -> cmf::Result<Self> {
        // Only a regular file can be read twice.
        if matches!(source, Source::Path(path) if !path.is_file()) {
            return cmf::inspect(source, options).map(|mesh| Self::Mesh(Box::new(mesh), None));
        }
        if cmf::layout_of(source).is_ok_and(|layout| layout == Some(Layout::V3)) {
            return cmf::inspect_scene(source, options).map(Self::Scene);
        }
        let mut mesh = match cmf::inspect(source, options) {
            // A file of clips has nothing to bake.
            Err(error) if error.settings().any(|own| own == setting::SCENE) => {
                return cmf::inspect_scene(source, options)
                    .ok()
                    .filter(|own| !own.scene.clips.is_empty())
                    .map(Self::Scene)
                    .ok_or(error);
            }
            inspected => inspected?,
        };
        if !mesh.source.losses.iter().any(|loss| loss.is_kept_by_scenes()) {
            return Ok(Self::Mesh(Box::new(mesh), None));
        }
        let scene = cmf::inspect_scene(source, options);
        mesh.source.notes.extend(scene.as_ref().err().map(|error| format!("it cannot be read as a scene: {error}")));
        Ok(Self::Mesh(Box::new(mesh), scene.ok()))
    }

    fn facts(&self) -> Facts<'_> {
        match self {
            Self::Mesh(mesh, scene) => Facts::of_mesh(mesh, scene.as_ref()),
            Self::Scene(scene) => Facts::of_scene(scene),
        }
    }
}
