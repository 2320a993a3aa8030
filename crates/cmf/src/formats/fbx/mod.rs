//! FBX, through ufbx, in metres with +Y up.

mod convert;
mod deformers;
mod geometry;
mod losses;
mod material;
mod materials;
mod nodes;
mod parse;
mod texture;

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::text::Text;
use super::{Context, Purpose};
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::model::{Model, Object, Tally};

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Model> {
    let file = {
        let text = Text::new(input)?;
        parse::parse(&text.input().whole()?[text.start as usize..], &context.limits, context.skips_images)?
    };
    let paths = file.textures.iter().flat_map(|texture| [&texture.relative_filename, &texture.absolute_filename]);
    file.elements.iter().map(|element| &element.name).chain(paths).try_for_each(|name| check_name(name.as_bytes()))?;
    losses::of_scene(&file, context);
    model(&file, context)
}

fn model(file: &ufbx::Scene, context: &mut Context) -> Result<Model> {
    let triangles = memory::collect(file.meshes.iter().map(|mesh| geometry::triangle_count(mesh)))?;
    let triangles = |mesh: &ufbx::Mesh| triangles[mesh.element.typed_id as usize];
    let placed = || {
        let with_meshes = file.nodes.iter().filter_map(|node| Some((&**node, &**node.mesh.as_ref()?)));
        with_meshes.filter(|(_, mesh)| triangles(mesh) > 0)
    };
    let mut tally = Tally::new(context.purpose == Purpose::Scene);
    placed().try_for_each(|(_, mesh)| {
        tally.add(mesh.element.typed_id as usize, 1, 1, triangles(mesh) as u64, &context.limits)
    })?;

    let mut materials = materials::Materials::new(file)?;
    let (nodes, numbers) = nodes::tree(file)?;
    let mut model = Model { nodes, ..Model::default() };
    let mut known = HashMap::default();
    for (node, mesh) in placed() {
        let name = if node.element.name.is_empty() { &mesh.element.name } else { &node.element.name };
        let skin = mesh.skin_deformers.first();
        let posed_for = skin.filter(|skin| deformers::is_dual_quaternion(skin)).map(|_| node.element.typed_id);
        let (shape, skin) = match known.entry((mesh.element.typed_id, posed_for)) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                let mut shape =
                    geometry::shape(mesh).map_err(|error| error.within(format_args!("object \"{name}\"")))?;
                shape.morphs = deformers::morphs(mesh)?;
                if let Some(skin) = skin {
                    shape.binding = Some(deformers::binding(skin, mesh.num_vertices, &node.geometry_to_world)?);
                    memory::push(&mut model.skins, deformers::skin(skin, &numbers)?)?;
                }
                memory::push(&mut model.shapes, shape)?;
                *place.insert((model.shapes.len() - 1, skin.map(|_| model.skins.len() - 1)))
            }
        };
        let materials = materials.of(node, mesh, context)?;
        let holder = &mut model.nodes[nodes::holder(node, &numbers)];
        holder.name = name.to_string();
        holder.object = Some(Object {
            shapes: shape..shape + 1,
            materials,
            copies: Vec::new(),
            skin,
            weights: deformers::weights(mesh),
            about: None,
        });
    }
    Ok(Model { materials: materials.all, ..model })
}
