//! What an FBX has and a mesh does not hold.

use ufbx::{MaterialMap, ShaderType, Texture};

use super::texture::path;
use crate::formats::Context;
use crate::options::Loss;

pub(super) fn of_scene(file: &ufbx::Scene, context: &mut Context) {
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

/// `kept` are the file textures that the material's slots have.
pub(super) fn of_material(source: &ufbx::Material, kept: &[&Texture], context: &mut Context) {
    let (pbr, features) = (&source.pbr, &source.features);
    let is_on = |map: &MaterialMap| map.texture_enabled && map.texture.is_some() || map.value_vec4.x > 0.0;
    // In this shader it is a ratio, and 1 is none.
    let is_stretched = source.shader_type != ShaderType::E3DsMaxPhysicalMaterial && is_on(&pbr.specular_anisotropy);
    let effects = [
        (features.coat.enabled && is_on(&pbr.coat_factor), "clearcoat"),
        (features.sheen.enabled && is_on(&pbr.sheen_factor), "sheen"),
        (features.pbr.enabled && features.transmission.enabled && is_on(&pbr.transmission_factor), "transmission"),
        (is_on(&pbr.subsurface_factor), "subsurface scattering"),
        (is_on(&pbr.thin_film_factor), "iridescence"),
        (is_stretched, "anisotropy"),
    ];
    context.leave_out_if(effects.map(|(has, words)| (has, Loss::OfMaterial(words))));

    for link in &source.textures {
        let property = &*link.material_prop;
        let switches = [format!("{property}_on"), property.replace("TEX_", "use_")];
        let is_off = |switch: &String| source.element.props.find_prop(switch).is_some_and(|on| on.value_int == 0);
        let Some(file) = link.texture.file_textures.first() else {
            context.leave_out(Loss::OfMaterial("procedural textures"));
            continue;
        };
        if kept.iter().any(|kept| kept.element.typed_id == file.element.typed_id)
            || switches.iter().filter(|switch| *switch != property).any(is_off)
        {
            continue;
        }
        let property = property.to_ascii_lowercase();
        let words = match IMAGES.iter().find(|(part, _)| property.contains(part)) {
            Some(&(_, words)) => words,
            // Exporters repeat an image under an older property, or as the ambient colour.
            None => kept.iter().all(|kept| path(kept) != path(file)).then_some("other images"),
        };
        words.into_iter().for_each(|words| context.leave_out(Loss::OfMaterial(words)));
    }
}

/// What the image of a property is, by a part of that property's name.
const IMAGES: [(&str, Option<&str>); 8] = [
    // Maya's viewport lights every Stingray material with these.
    ("tex_global_", None),
    ("tex_brdf_lut", None),
    ("shininess", Some("glossiness images")),
    ("gloss", Some("glossiness images")),
    ("specular", Some("specular images")),
    ("reflect", Some("reflection images")),
    ("displacement", Some("displacement")),
    ("bump", Some("height maps")),
];
