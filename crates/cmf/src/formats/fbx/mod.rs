//! FBX, through ufbx, in metres with +Y up.

mod convert;
mod curves;
mod deformers;
mod frame;
mod geometry;
mod inherit;
mod losses;
mod material;
mod materials;
mod nodes;
mod objects;
mod optics;
mod parse;
mod presence;
mod properties;
mod takes;
mod texture;
mod track;

use nodes::Tree;

use super::text::Text;
use super::{Context, Purpose};
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::model::Model;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Model> {
    let (file, file_bytes) = {
        let text = Text::new(input)?;
        let bytes = &text.input().whole()?[text.start as usize..];
        (parse::parse(bytes, context)?, bytes.len())
    };
    let paths = file.textures.iter().flat_map(|texture| [&texture.relative_filename, &texture.absolute_filename]);
    file.elements.iter().map(|element| &element.name).chain(paths).try_for_each(|name| check_name(name.as_bytes()))?;
    losses::of_scene(&file, context);
    let mut model = Model::default();
    let tree = Tree::new(&file, &mut model.nodes)?;
    objects::add(&file, &tree, &mut model, context)?;
    if context.purpose != Purpose::Mesh {
        add_attachments(&file, &tree, &mut model, context)?;
        model.clips = takes::clips(&file, &tree, &model.nodes, file_bytes, &context.limits)?;
    }
    Ok(model)
}

/// Cameras, lights, and the properties of the scene and its nodes.
fn add_attachments(file: &ufbx::Scene, tree: &Tree, model: &mut Model, context: &mut Context) -> Result<()> {
    let of_scene = [&file.metadata.scene_props, &file.settings.props, &file.root_node.element.props];
    model.properties = properties::read(of_scene, context)?;
    for node in &file.nodes {
        let place = tree.place(node);
        if let Some((camera, holder)) = node.camera.as_ref().zip(place.camera) {
            memory::push(&mut model.cameras, optics::camera(file, camera, holder))?;
        }
        if let Some(light) = node.light.as_ref().zip(place.light).and_then(|(own, at)| optics::light(file, own, at)) {
            memory::push(&mut model.lights, light)?;
        }
        let Some(number) = place.number else { continue };
        // Bones, cameras and lights have no properties of their own in a scene, so their first node takes those.
        let is_first = |own: &ufbx::Element| own.instances.first().is_some_and(|first| std::ptr::eq(&**first, node));
        let attribute = node.attrib.as_deref().filter(|own| own.type_ != ufbx::ElementType::Mesh && is_first(own));
        let list = &mut model.nodes[number].properties;
        *list = properties::read([&node.element].into_iter().chain(attribute).map(|own| &own.props), context)?;
        if let Some(group) = presence::lod_group(node).filter(|group| group.relative_distances) {
            let levels = group.lod_levels.iter().take(node.children.len());
            properties::add_numbers(list, "lod_screen_percentages", levels.map(|level| level.distance))?;
        }
    }
    Ok(())
}
