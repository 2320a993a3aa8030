//! Getting each image into an output, beside it, or at least named rightly from it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmf_runtime::{Image, ImageSlot, Material};
use foldhash::{HashMap, HashSet};

use super::conform::{Conformed, conform, is_usable};
use super::copies::{Claim, Copies, Pending, Placed};
use super::remake::{Remade, Remakes};
use super::shelf::Shelved;
use super::{kind, paths, store};
use crate::base::error::{ErrorKind, Result};
use crate::base::memory;
use crate::base::output::{folder_of, is_same_file};
use crate::base::side_files::Reach;
use crate::base::text::printable;
use crate::options::{Format, Images, Loss, SaveOptions};

/// Where a model is going.
#[derive(Clone, Copy)]
pub(crate) struct Destination<'a> {
    pub(crate) format: Format,
    pub(crate) has_uvs: bool,
    pub(crate) options: &'a SaveOptions,
    /// `None` for a writer, which has no folder.
    pub(crate) file: Option<&'a Path>,
    /// The folder of a whole job. Copies stay under it, or else under the file's own.
    pub(crate) root: Option<&'a Path>,
    pub(crate) copies: &'a Copies,
}

/// What carrying a model's images came to.
#[derive(Default)]
pub(crate) struct Shipment {
    /// The image files that the output depends on.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) losses: Vec<Loss>,
    pub(crate) notes: Vec<String>,
    /// The output's paths that lead nowhere.
    pub(crate) broken: HashSet<String>,
    /// Whether new images took the place of any of the source's.
    pub(crate) has_remade: bool,
    copies: Vec<Arc<Pending>>,
}

impl Shipment {
    /// Writes the copies. Call it once the output is known to be whole.
    pub(crate) fn deliver(&self) -> Result<()> {
        self.copies.iter().try_for_each(|copy| copy.write())
    }
}

/// Where an image comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Embedded(u32),
    File(String),
    Remade(usize),
}

/// Where an image is in the output.
#[derive(Clone)]
enum Carried {
    Inside(u32),
    At(String),
    Lost,
}

/// Changes `materials` and `images` into those of the output.
pub(crate) fn carry(
    materials: &mut [Material],
    images: &mut Vec<Arc<Image<'static>>>,
    reach: &Reach,
    to: Destination,
) -> Result<Shipment> {
    let mut shipment = Shipment::default();
    if to.options.images == Some(Images::None) {
        for material in &mut *materials {
            Vec::from_iter(material.slots()).into_iter().for_each(|slot| lose(material, slot));
        }
    }
    if to.format == Format::Glb && to.has_uvs {
        let Conformed { files, losses, notes } = conform(materials, images, reach)?;
        shipment = Shipment { files, losses, notes, ..shipment };
    }
    let Remakes { images: remade, places, mut files, mut notes } = remake(materials, images, reach, to)?;
    shipment.files.append(&mut files);
    shipment.notes.append(&mut notes);
    shipment.has_remade = !remade.is_empty();
    let sources = std::mem::take(images);
    let (mut carrier, mut known) = (Carrier { reach, to, images, shipment }, HashMap::default());
    for (number, material) in materials.iter_mut().enumerate() {
        for (slot, is_usable) in Vec::from_iter(material.slots().map(|slot| (slot, to.can_use(material, slot)))) {
            let (embedded, path) =
                (material.images[slot].embedded.take(), std::mem::take(&mut material.textures[slot]));
            let own = embedded.map_or(Origin::File(path), Origin::Embedded);
            let key = (places.get(&(number, slot)).map_or(own, |&place| Origin::Remade(place)), is_usable);
            if !known.contains_key(&key) {
                let carried = match &key.0 {
                    Origin::Embedded(number) => {
                        carrier.embedded(*number, sources.get(*number as usize).filter(|_| is_usable))?
                    }
                    Origin::File(path) => carrier.file(path, is_usable)?,
                    Origin::Remade(place) => carrier.remade((sources.len() + place) as u32, &remade[*place])?,
                };
                known.try_reserve(1)?;
                known.insert(key.clone(), carried);
            }
            match known[&key].clone() {
                Carried::Inside(number) => material.images[slot].embedded = Some(number),
                Carried::At(path) => material.textures[slot] = path,
                Carried::Lost => lose(material, slot),
            }
        }
    }
    Ok(carrier.shipment)
}

/// The new images that the options ask for. One that is only linked stays as it is.
#[cfg(feature = "images")]
fn remake(
    materials: &mut [Material],
    images: &[Arc<Image<'static>>],
    reach: &Reach,
    to: Destination,
) -> Result<Remakes> {
    use super::remake::{Workshop, remake};

    let Destination { options, copies, file: output, .. } = to;
    if !options.remakes_images() {
        return Ok(Remakes::default());
    }
    let links = options.images == Some(Images::Link);
    let is_wanted =
        |material: &Material, slot| to.can_use(material, slot) && (!links || material.images[slot].embedded.is_some());
    let workshop = Workshop { options, cache: &copies.remade, shelf: &copies.shelf, output };
    let remakes =
        crate::base::parallel::with_threads(options.threads, || remake(materials, images, reach, workshop, is_wanted));
    let mut remakes = remakes.map_err(|error| reach.model.iter().fold(error, crate::Error::in_file))?;
    if links && materials.iter().any(|material| material.textures.iter().next().is_some()) {
        remakes.notes.push("images that are only linked stay as they are".into());
    }
    Ok(remakes)
}

/// Such a build has refused the options that ask for any.
#[cfg(not(feature = "images"))]
fn remake(_: &mut [Material], _: &[Arc<Image<'static>>], _: &Reach, _: Destination) -> Result<Remakes> {
    Ok(Remakes::default())
}

/// Without its image an emissive colour would light the whole surface.
fn lose(material: &mut Material, slot: ImageSlot) {
    material.remove_image(slot);
    if slot == ImageSlot::Emissive {
        material.emissive = [0.0; 3];
    }
}

struct Carrier<'a> {
    reach: &'a Reach,
    to: Destination<'a>,
    images: &'a mut Vec<Arc<Image<'static>>>,
    shipment: Shipment,
}

impl Carrier<'_> {
    fn can_hold(&self, image: &Image) -> bool {
        self.to.format == Format::Cmf || (self.to.format == Format::Glb && kind::is_for_gltf(&image.media_type))
    }

    fn hold(&mut self, image: &Arc<Image<'static>>) -> Result<Carried> {
        memory::push(self.images, image.clone()).map(|()| Carried::Inside(self.images.len() as u32 - 1))
    }

    fn embedded(&mut self, number: u32, image: Option<&Arc<Image<'static>>>) -> Result<Carried> {
        match (image, self.to.file) {
            (Some(image), _) if self.can_hold(image) && self.to.options.images != Some(Images::Copy) => {
                self.hold(image)
            }
            (Some(image), Some(output)) => {
                let stem = output.file_stem().unwrap_or_default().to_string_lossy();
                let name = paths::for_embedded(&stem, image, number);
                let placed = self.to.copy(&self.to.shelve(image)?, name, &format!("{stem}/{number}"), false)?;
                self.accept(placed)
            }
            _ => {
                self.shipment.losses.push(Loss::EmbeddedImages);
                Ok(Carried::Lost)
            }
        }
    }

    /// An image that no viewer could use is only named.
    fn file(&mut self, path: &str, is_usable: bool) -> Result<Carried> {
        let (reach, to, wish) = (self.reach, self.to, if is_usable { self.to.wish_for_files() } else { Images::Link });
        if wish == Images::Embed
            && let Ok((image, file)) = store::read(reach, path)
            && self.can_hold(&image)
        {
            self.shipment.files.extend(file);
            return self.hold(&image);
        }
        let folders = (reach.home().unwrap_or(Path::new("")), path, to.file.map_or(Path::new(""), folder_of));
        self.accept(to.copies.once(folders, || to.place(reach, path, wish))?)
    }

    /// It goes where its source would have. With no folder for a copy, that is inside.
    fn remade(&mut self, number: u32, remade: &Remade) -> Result<Carried> {
        let (reach, to) = (self.reach, self.to);
        if remade.sources.is_empty() || to.file.is_none() || to.wish_for_files() != Images::Copy {
            return self.embedded(number, Some(&remade.image()?));
        }
        let places =
            remade.sources.iter().map(|(path, file)| to.path_of_copy(path, file.as_deref(), reach, String::new));
        let (paths, origins): (Vec<_>, String) = places.collect::<Result<_>>()?;
        self.accept(to.copy(&remade.content, remade.beside(&paths[0]), &(origins + &remade.variant), false)?)
    }

    fn accept(&mut self, Placed { path, leads_to_a_file, source, copy, note }: Placed) -> Result<Carried> {
        self.shipment.files.extend(source);
        self.shipment.copies.extend(copy);
        self.shipment.notes.extend(note.map(|note| printable(&note).into_owned()));
        self.shipment.broken.extend((!leads_to_a_file).then(|| path.clone()));
        Ok(Carried::At(path))
    }
}

impl Destination<'_> {
    fn can_use(&self, material: &Material, slot: ImageSlot) -> bool {
        self.format != Format::Glb || (self.has_uvs && is_usable(material, slot))
    }

    fn wish_for_files(&self) -> Images {
        self.options.images.unwrap_or(if self.format == Format::Glb { Images::Embed } else { Images::Copy })
    }

    /// A plain copy is faster from memory. But among remade images, even one that stays must not make that grow.
    fn shelve(&self, image: &Arc<Image<'static>>) -> Result<Shelved> {
        self.copies.shelf.put(image.clone(), self.file.filter(|_| self.options.remakes_images()))
    }

    /// Copies the image at a model's `path` if that is wanted and allowed, and otherwise links it.
    fn place(&self, reach: &Reach, path: &str, wish: Images) -> Result<Placed> {
        let unchanged = Placed { path: path.to_owned(), leads_to_a_file: false, source: None, copy: None, note: None };
        let found = reach.find(Path::new(path)).ok().filter(|file| file.is_file());
        let folder = self.file.map(folder_of);
        if let Some((folder, file)) = folder.zip(found.as_ref()).filter(|_| wish != Images::Embed)
            && Path::new(path).is_relative()
            && is_same_file(&folder.join(path), file)
            && (paths::joined(self.folders().1, path).is_some()
                || reach.home().is_some_and(|home| is_same_file(home, folder)))
            && reach.allowed(file).is_ok()
        {
            return Ok(Placed { leads_to_a_file: true, source: found, ..unchanged });
        }
        let refusal = match (wish, folder) {
            (Images::Link, _) | (Images::Copy, None) if found.is_some() => None,
            (Images::Link | Images::Copy, None) if reach.home().is_none() => return Ok(unchanged),
            _ => match store::read(reach, path) {
                Ok((image, file)) if self.file.is_some() && wish != Images::Link => {
                    let name = || format!("{}.{}", image.name, kind::extension(&image.media_type));
                    let (path, origin) = self.path_of_copy(path, file.as_deref(), reach, name)?;
                    return Ok(Placed { source: file, ..self.copy(&self.shelve(&image)?, path, &origin, true)? });
                }
                Err(error) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
                read => read.err(),
            },
        };
        let link = folder.zip(found.as_ref()).and_then(|(folder, file)| paths::leading(folder, file));
        let is_no_image = refusal.as_ref().is_some_and(|error| error.kind() == ErrorKind::Invalid);
        let note = refusal.map(|error| format!("{}image {error}", if link.is_some() { "only linked: " } else { "" }));
        Ok(Placed {
            leads_to_a_file: link.is_some() && !is_no_image,
            path: link.unwrap_or(unchanged.path),
            source: found,
            copy: None,
            note,
        })
    }

    /// The same path, unless that would leave the output. Then it goes where it lies under its root, or else
    /// by its `name`. Returns the copy's origin too.
    fn path_of_copy(
        &self,
        path: &str,
        file: Option<&Path>,
        reach: &Reach,
        name: impl FnOnce() -> String,
    ) -> Result<(String, String)> {
        let (root, inner) = self.folders();
        let path = match paths::joined(inner, path) {
            Some(_) => path.to_owned(),
            None => {
                let rooted = file.and_then(|file| paths::text(&reach.allowed(file).ok()?.1));
                "../".repeat(inner.components().count()) + &rooted.unwrap_or_else(name)
            }
        };
        // From the copy's own folder, it is the same in a job and alone, and wherever the project moves.
        let copy = root.canonicalize()?.join(paths::joined(inner, &path).unwrap_or_default());
        let origin = file.and_then(|file| paths::text(&pathdiff::diff_paths(file.canonicalize().ok()?, copy)?));
        Ok((path, origin.unwrap_or_default()))
    }

    /// If another file has that `path`, the copy takes a name of its own. But someone's file of the
    /// same name as an artist's image `may_stand_in` for it.
    fn copy(&self, image: &Shelved, mut path: String, origin: &str, mut may_stand_in: bool) -> Result<Placed> {
        let ((root, inner), origin, mut note) = (self.folders(), crc32fast::hash(origin.as_bytes()), None);
        let copy = loop {
            match self.copies.claim(&root.join(paths::joined(inner, &path).unwrap_or_default()), origin, image)? {
                Claim::Ours(copy) => break Some(copy),
                Claim::Foreign if may_stand_in => {
                    note = Some(format!(
                        "image \"{path}\" is not replaced: it differs from the source's, and CMF did not put it there"
                    ));
                    break None;
                }
                claim => {
                    if matches!(claim, Claim::Foreign) {
                        note = Some(format!(
                            "\"{path}\" is not replaced, as CMF did not put it there; the image takes another name"
                        ));
                    }
                    let dot = path.rfind('.').filter(|&dot| !path[dot..].contains('/')).unwrap_or(path.len());
                    path.insert_str(dot, &format!("-{origin:08x}"));
                    may_stand_in = false;
                }
            }
        };
        Ok(Placed { path, leads_to_a_file: true, source: None, copy, note })
    }

    /// The folder under which copies stay, and the way from there to the output's.
    fn folders(&self) -> (&Path, &Path) {
        let folder = self.file.map_or(Path::new("."), folder_of);
        self.root.and_then(|root| Some((root, folder.strip_prefix(root).ok()?))).unwrap_or((folder, Path::new("")))
    }
}
