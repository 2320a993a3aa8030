//! FBX, through ufbx, in metres with +Y up.

mod convert;
mod deformers;
mod geometry;
mod material;
mod nodes;
mod parse;

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::Context;
use super::text::Text;
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::model::{Model, Object, Tally};
use crate::options::Loss;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Model> {
    let file = {
        let text = Text::new(input)?;
        parse::parse(&text.input().whole()?[text.start as usize..], &context.limits)?
    };
    let paths = file.textures.iter().flat_map(|texture| [&texture.relative_filename, &texture.absolute_filename]);
    file.elements.iter().map(|element| &element.name).chain(paths).try_for_each(|name| check_name(name.as_bytes()))?;
    report_losses(&file, context);
    model(&file, context)
}

fn model(file: &ufbx::Scene, context: &mut Context) -> Result<Model> {
    let triangles = memory::collect(file.meshes.iter().map(|mesh| geometry::triangle_count(mesh)))?;
    let triangles = |mesh: &ufbx::Mesh| triangles[mesh.element.typed_id as usize];
    let placed = || {
        let with_meshes = file.nodes.iter().filter_map(|node| Some((&**node, &**node.mesh.as_ref()?)));
        with_meshes.filter(|(_, mesh)| triangles(mesh) > 0)
    };
    let mut tally = Tally::default();
    placed().try_for_each(|(_, mesh)| tally.add(1, 1, triangles(mesh) as u64, &context.limits))?;

    let materials = memory::collect(file.materials.iter().map(|material| material::read(material, context)))?;
    let (nodes, numbers) = nodes::tree(file)?;
    let mut model = Model { nodes, materials, ..Model::default() };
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
        let materials = memory::collect(node.materials.iter().map(|used| Some(used.element.typed_id as usize)))?;
        let holder = &mut model.nodes[nodes::holder(node, &numbers)];
        holder.name = name.to_string();
        holder.object = Some(Object {
            shapes: shape..shape + 1,
            materials,
            copies: Vec::new(),
            skin,
            weights: deformers::weights(mesh),
        });
    }
    Ok(model)
}

fn report_losses(file: &ufbx::Scene, context: &mut Context) {
    let any_mesh = |test: fn(&ufbx::Mesh) -> bool| file.meshes.iter().any(|mesh| test(mesh));
    let is_user_defined = |prop: &ufbx::Prop| prop.flags.has_any(ufbx::PropFlags::USER_DEFINED);
    let has_loose_faces = any_mesh(|mesh| mesh.num_point_faces + mesh.num_line_faces > 0);
    context.leave_out_if([
        (
            !file.anim_curves.is_empty() || !file.constraints.is_empty() || !file.cache_deformers.is_empty(),
            Loss::Animation,
        ),
        (!file.skin_deformers.is_empty(), Loss::Skinning),
        (!file.blend_deformers.is_empty(), Loss::MorphTargets),
        (file.videos.iter().any(|image| image.content.size > 0), Loss::EmbeddedImages),
        (!file.cameras.is_empty(), Loss::Cameras),
        (!file.lights.is_empty(), Loss::Lights),
        (has_loose_faces || !file.line_curves.is_empty() || !file.nurbs_curves.is_empty(), Loss::LinesAndPoints),
        (!file.nurbs_surfaces.is_empty(), Loss::NurbsSurfaces),
        (any_mesh(|mesh| mesh.face_hole.contains(&true)), Loss::HoleFaces),
        (any_mesh(|mesh| mesh.uv_sets.len() > 2), Loss::MoreUvSets),
        (any_mesh(|mesh| mesh.color_sets.len() > 1), Loss::MoreColorSets),
        (file.nodes.iter().any(|node| node.element.props.props.iter().any(is_user_defined)), Loss::Properties),
    ]);
}
