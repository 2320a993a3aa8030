//! FBX, through ufbx, in metres with +Y up.

mod geometry;
mod material;
mod parse;
mod pose;
mod presence;

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use glam::{DAffine3, DVec3};

use super::Context;
use super::text::Text;
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::limits::check_name;
use crate::base::memory;
use crate::mesh::scene::{Object, Scene, Tally};
use crate::mesh::{Draft, Shading};

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Draft> {
    let file = {
        let text = Text::new(input)?;
        parse::parse(&text.input().whole()?[text.start as usize..], &context.limits)?
    };
    let paths = file.textures.iter().flat_map(|texture| [&texture.relative_filename, &texture.absolute_filename]);
    file.elements.iter().map(|element| &element.name).chain(paths).try_for_each(|name| check_name(name.as_bytes()))?;
    report_losses(&file, context);
    let scene = scene(&file, context)?;
    drop(file);
    context.bake(scene, Shading::ByAngle)
}

fn scene(file: &ufbx::Scene, context: &mut Context) -> Result<Scene> {
    let triangles = memory::collect(file.meshes.iter().map(|mesh| geometry::triangle_count(mesh)))?;
    let triangles = |mesh: &ufbx::Mesh| triangles[mesh.element.typed_id as usize];
    let placed = || {
        let with_meshes = file.nodes.iter().filter_map(|node| Some((&**node, &**node.mesh.as_ref()?)));
        with_meshes.filter(|(_, mesh)| triangles(mesh) > 0)
    };
    let mut tally = Tally::default();
    placed().try_for_each(|(_, mesh)| tally.add(1, 1, triangles(mesh) as u64, &context.limits))?;

    let materials = memory::collect(file.materials.iter().map(|material| material::read(material, context)))?;
    let presences = presence::of_nodes(file)?;
    let mut scene = Scene { materials, ..Scene::default() };
    let mut shapes = HashMap::default();
    for (node, mesh) in placed() {
        let name = if node.element.name.is_empty() { &mesh.element.name } else { &node.element.name };
        let world = affine(&node.geometry_to_world);
        // Bones place a skinned mesh, and its node only the vertices that have none.
        let skin = mesh.skin_deformers.first();
        let shape = match shapes.entry((mesh.element.typed_id, skin.map(|_| node.element.typed_id))) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                let mut shape =
                    geometry::shape(mesh).map_err(|error| error.within(format_args!("object \"{name}\"")))?;
                pose::morph(&mut shape, mesh)?;
                if let Some(skin) = skin {
                    shape.skin(&pose::skinning(skin, mesh.num_vertices, &node.geometry_to_world)?)?;
                }
                memory::push(&mut scene.shapes, shape)?;
                *place.insert(scene.shapes.len() - 1)
            }
        };
        let object = Object {
            name: name.to_string(),
            shapes: shape..shape + 1,
            materials: memory::collect(node.materials.iter().map(|used| Some(used.element.typed_id as usize)))?,
            transforms: vec![if skin.is_some() { DAffine3::IDENTITY } else { world }],
            presence: presences[node.element.typed_id as usize],
        };
        memory::push(&mut scene.objects, object)?;
    }
    Ok(scene)
}

fn report_losses(file: &ufbx::Scene, context: &mut Context) {
    let any_mesh = |test: fn(&ufbx::Mesh) -> bool| file.meshes.iter().any(|mesh| test(mesh));
    let has_loose_faces = any_mesh(|mesh| mesh.num_point_faces + mesh.num_line_faces > 0);
    context.leave_out_if([
        (!file.anim_curves.is_empty() || !file.cache_deformers.is_empty(), "animation"),
        (!file.skin_deformers.is_empty(), "skinning"),
        (!file.blend_deformers.is_empty(), "morph targets"),
        (file.videos.iter().any(|image| image.content.size > 0), "embedded images"),
        (!file.cameras.is_empty(), "cameras"),
        (!file.lights.is_empty(), "lights"),
        (has_loose_faces || !file.line_curves.is_empty() || !file.nurbs_curves.is_empty(), "lines and points"),
        (!file.nurbs_surfaces.is_empty(), "NURBS surfaces"),
        (any_mesh(|mesh| mesh.face_hole.contains(&true)), "faces marked as holes"),
        (any_mesh(|mesh| mesh.uv_sets.len() > 2), "more UV sets"),
        (any_mesh(|mesh| mesh.color_sets.len() > 1), "more colour sets"),
    ]);
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

#[inline]
fn vector(&ufbx::Vec3 { x, y, z }: &ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}
