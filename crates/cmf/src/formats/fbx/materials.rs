//! The materials that meshes use, with their images.

use cmf_runtime::scene::Property;
use cmf_runtime::{ImageSlot, ImageUse, Material};
use foldhash::HashMap;
use ufbx::Texture;

use super::{losses, material, properties, texture};
use crate::base::error::Result;
use crate::base::memory;
use crate::formats::text::{escaped, image_path};
use crate::formats::{Context, Purpose};
use crate::images::Doubt;
use crate::options::Loss;

/// The UV set of each slot.
type Sets = [u32; ImageSlot::ALL.len()];

pub(super) struct Materials<'a> {
    file: &'a ufbx::Scene,
    /// In the file's order. A texture names its UV set, so a material comes again at the end for a mesh
    /// that has that name in another place.
    pub(super) all: Vec<Material>,
    /// Those of each that has any, after its number.
    pub(super) properties: Vec<(usize, Vec<Property<'static>>)>,
    /// What each of the file's leaves to its pixels, once it has been read.
    doubts: Vec<Option<Vec<Doubt>>>,
    numbers: HashMap<(usize, Sets), usize>,
    /// By the address of the bytes, which ufbx shares.
    embedded: HashMap<*const [u8], Option<u32>>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(file: &'a ufbx::Scene) -> Result<Self> {
        let all = memory::collect(file.materials.iter().map(|_| Material::default()))?;
        let doubts = memory::collect(file.materials.iter().map(|_| None))?;
        Ok(Self {
            file,
            all,
            properties: Vec::new(),
            doubts,
            numbers: HashMap::default(),
            embedded: HashMap::default(),
        })
    }

    /// The number of the material in each of a node's slots.
    pub(super) fn of(
        &mut self,
        node: &ufbx::Node,
        mesh: &ufbx::Mesh,
        context: &mut Context,
    ) -> Result<Vec<Option<usize>>> {
        let mut numbers = Vec::new();
        for source in &node.materials {
            let sets = std::array::from_fn(|slot| {
                file_texture(source, ImageSlot::ALL[slot]).map_or(0, |texture| uv_set(texture, mesh, context))
            });
            memory::push(&mut numbers, Some(self.number(source, sets, context)?))?;
        }
        Ok(numbers)
    }

    fn number(&mut self, source: &ufbx::Material, sets: Sets, context: &mut Context) -> Result<usize> {
        let id = source.element.typed_id as usize;
        if let Some(&number) = self.numbers.get(&(id, sets)) {
            return Ok(number);
        }
        let mut number = id;
        if self.doubts[id].is_none() {
            let (material, doubts) = self.read(source, sets, context)?;
            (self.all[id], self.doubts[id]) = (material, Some(doubts));
        } else {
            let mut copy = self.all[id].clone();
            Vec::from_iter(copy.slots()).into_iter().for_each(|slot| copy.images[slot].uv_set = sets[slot as usize]);
            number = self.all.len();
            memory::push(&mut self.all, copy)?;
        }
        self.doubts[id].iter().flatten().try_for_each(|&doubt| memory::push(&mut context.doubts, (number, doubt)))?;
        if context.purpose != Purpose::Mesh && properties::has_any(&source.element.props) {
            memory::push(&mut self.properties, (number, properties::read([&source.element.props], context)?))?;
        }
        self.numbers.try_reserve(1)?;
        self.numbers.insert((id, sets), number);
        Ok(number)
    }

    fn read(&mut self, source: &ufbx::Material, sets: Sets, context: &mut Context) -> Result<(Material, Vec<Doubt>)> {
        let mut read = Material { name: source.element.name.to_string(), ..Material::default() };
        let is_blenders = self.file.metadata.exporter == ufbx::Exporter::BlenderBinary;
        let mut kept = Vec::new();
        for &slot in ImageSlot::ALL {
            let Some(texture) = file_texture(source, slot) else { continue };
            kept.push(texture);
            let (embedded, path) = (self.embed(texture, context)?, texture::path(texture));
            if embedded.is_none() && path.is_empty() {
                continue;
            }
            if embedded.is_none() {
                read.textures[slot] = image_path(path, context);
            }
            let transform = texture::transform(texture, source, is_blenders);
            let is_layered = material::texture(source, slot).is_some_and(|whole| whole.file_textures.len() > 1);
            context.leave_out_if([
                (transform.is_none(), Loss::TextureTransforms),
                (is_layered, Loss::OfMaterial("image layers")),
            ]);
            read.images[slot] = ImageUse {
                embedded,
                uv_set: sets[slot as usize],
                transform: transform.unwrap_or(ImageUse::IDENTITY),
                wrap_u: texture::wrap(texture.wrap_u),
                wrap_v: texture::wrap(texture.wrap_v),
                ..read.images[slot]
            };
        }
        let doubts = [
            (read.has_image(ImageSlot::Normal) && material::may_have_heights(source)).then_some(Doubt::Bump),
            read.has_image(ImageSlot::Opacity).then_some(Doubt::OpacityChannel),
        ];
        material::set_values(&mut read, source);
        losses::of_material(source, &kept, context);
        Ok((read, doubts.into_iter().flatten().collect()))
    }

    /// The number of a texture's image, if that lies inside the file.
    fn embed(&mut self, texture: &Texture, context: &mut Context) -> Result<Option<u32>> {
        let bytes = texture::content(texture, self.file);
        if bytes.is_empty() {
            return Ok(None);
        }
        if let Some(&number) = self.embedded.get(&std::ptr::from_ref(bytes)) {
            return Ok(number);
        }
        let name = texture::path(texture).rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default();
        let number = context.embed(&escaped(name), || memory::copied(bytes))?;
        self.embedded.try_reserve(1)?;
        self.embedded.insert(bytes, number);
        Ok(number)
    }
}

/// A layered texture or a shader has its images below it, the lowest first.
fn file_texture(source: &ufbx::Material, slot: ImageSlot) -> Option<&Texture> {
    material::texture(source, slot)?.file_textures.first().map(|texture| &**texture)
}

/// A name that the mesh does not have, such as "default", means its first set.
fn uv_set(texture: &Texture, mesh: &ufbx::Mesh, context: &mut Context) -> u32 {
    let name = &*texture.uv_set;
    let found = mesh.uv_sets.iter().take(2).position(|set| !name.is_empty() && &*set.name == name);
    let may_be_later = found.is_none() && mesh.uv_sets.len() > 2 && !matches!(name, "" | "default");
    context.leave_out_if([(may_be_later, Loss::TextureTransforms)]);
    found.unwrap_or(0) as u32
}
