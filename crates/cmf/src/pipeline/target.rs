//! Where output goes, and the care that keeps what was there.

use std::io::Write;
use std::path::{Path, PathBuf};

use cmf_runtime::message;

use super::job::Job;
use super::protect::ensure_ours;
use crate::base::error::{Error, Result};
use crate::base::output::{Output, Sink};
use crate::formats::{self, Holds};
use crate::options::setting::{IMAGES, INFLUENCES, SCENE, TO};
use crate::options::{Format, Images, Layout, SaveOptions};
use crate::process::quantize::grids::Grids;

/// Where a model goes.
pub enum Target<'a> {
    /// A file.
    Path(&'a Path),
    /// A writer, such as standard output or a `Vec<u8>`.
    Writer(&'a mut (dyn Write + Send)),
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for Target<'a> {
    fn from(path: &'a P) -> Self {
        Self::Path(path.as_ref())
    }
}

impl<'a> Target<'a> {
    pub(super) fn path(&self) -> Option<&'a Path> {
        match self {
            Self::Path(path) => Some(path),
            Self::Writer(_) => None,
        }
    }

    /// Its format, once the options are known to suit it.
    pub(super) fn format(&self, options: &SaveOptions) -> Result<Format> {
        if options.images == Some(Images::Copy) && self.path().is_none() {
            return Err(Error::options(message![IMAGES, " copy needs a file as the output"]));
        }
        let unknown = || {
            let writable = Format::list(Format::is_writable);
            Error::options(format!("the extension does not name a format; use one of {writable}"))
                .advising(message![", or ", TO])
        };
        let format = options.format.or_else(|| self.path().map_or(Some(Format::Cmf), Format::of_path));
        let valid = format.ok_or_else(unknown).and_then(|format| options.validate(format).map(|()| format));
        valid.map_err(|error| self.path().into_iter().fold(error, Error::in_file))
    }
}

/// A save that has passed the checks that need no mesh.
pub(super) struct Plan<'t, 'a> {
    target: Target<'t>,
    pub(super) format: Format,
    pub(super) layout: Layout,
    pub(super) options: &'a SaveOptions,
    /// How many simplified levels to make.
    pub(super) lods: u8,
    /// How to quantise, if at all.
    pub(super) grids: Option<Grids>,
    /// The output replaces the only copy of its input, so it must reach the disk first.
    pub(super) sync: bool,
    /// It must also hold all that the input does.
    pub(super) must_keep_all: bool,
    pub(super) job: Option<&'a Job>,
}

impl<'t, 'a> Plan<'t, 'a> {
    pub(super) fn new(target: Target<'t>, input_layout: Option<Layout>, options: &'a SaveOptions) -> Result<Self> {
        let format = target.format(options)?;
        let layout = options.layout_for(input_layout);
        if format == Format::Glb && layout != Layout::V3 && options.influences.is_some() {
            return Err(Error::options(message![INFLUENCES, " needs ", SCENE]));
        }
        if format == Format::Cmf {
            target.format(&SaveOptions { layout: Some(layout), ..options.clone() })?;
        }
        if let Some(path) = target.path().filter(|_| !options.force) {
            ensure_ours(path, Some(format))?;
        }
        let grids = options.quantize.map(|asked| Grids { asked, ..Grids::default() });
        Ok(Self {
            target,
            format,
            layout,
            options,
            lods: options.lods,
            grids,
            sync: false,
            must_keep_all: false,
            job: None,
        })
    }

    /// The output, if it is a file in a folder, and no pipe or device.
    pub(super) fn file(&self) -> Option<&'t Path> {
        self.target.path().filter(|path| path.metadata().map_or(true, |metadata| metadata.is_file()))
    }

    pub(super) fn keeps_scene(&self) -> bool {
        self.layout == Layout::V3 && matches!(self.format, Format::Cmf | Format::Glb)
    }

    pub(super) fn holds(&self) -> Holds {
        let holds = formats::holds(self.format, self.layout);
        Holds { materials: holds.materials && (self.format != Format::Obj || self.library().is_some()), ..holds }
    }

    /// The material library that goes beside an OBJ.
    pub(super) fn library(&self) -> Option<PathBuf> {
        let path = (self.format == Format::Obj).then(|| self.file()).flatten()?;
        Some(path.with_extension("mtl")).filter(|library| library != path)
    }

    /// Gives `write` the sink for the model and, if `library` is set, that file's name and sink.
    /// Neither file is replaced until both are whole. Returns the model's size too.
    pub(super) fn run<R>(
        self,
        library: Option<PathBuf>,
        write: impl FnOnce(&mut Sink, Option<(&Path, &mut Sink)>) -> Result<R>,
    ) -> Result<(R, u64)> {
        let counted = |mut sink: Sink, mut library: Option<(&Path, Sink)>| {
            let saved = write(&mut sink, library.as_mut().map(|(path, sink)| (*path, sink)))?;
            if let Some((path, sink)) = &mut library {
                sink.flush().map_err(|error| Error::from(error).in_file(path))?;
            }
            sink.flush()?;
            Ok((saved, sink.written()))
        };
        let path = match self.target {
            Target::Writer(writer) => return counted(Sink::writer(writer), None),
            Target::Path(path) => path,
        };
        let replace = || {
            let mut output = Output::create(path)?;
            let Some(library) = library else {
                let saved = counted(Sink::file(&mut output), None)?;
                return output.commit(self.sync).map(|()| saved);
            };
            if !self.options.force {
                ensure_ours(&library, None)?;
            }
            let mut side = Output::create(&library).map_err(|error| error.in_file(&library))?;
            let saved = counted(Sink::file(&mut output), Some((&library, Sink::file(&mut side))))?;
            side.commit(self.sync).map_err(|error| error.in_file(&library))?;
            output.commit(self.sync).map(|()| saved)
        };
        replace().map_err(|error| error.in_file(path))
    }
}
