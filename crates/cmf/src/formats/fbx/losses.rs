//! What an FBX has and a model does not hold.

use ufbx::{MaterialMap, ShaderType, Texture};

use super::convert::value;
use super::curves::{Subject, curves};
use super::texture::path;
use super::{deformers, optics, properties};
use crate::formats::{Context, Purpose};
use crate::options::Loss;

pub(super) fn of_scene(file: &ufbx::Scene, context: &mut Context) {
    let any_mesh = |test: fn(&ufbx::Mesh) -> bool| file.meshes.iter().any(|mesh| test(mesh));
    let animated = || file.anim_layers.iter().flat_map(|layer| &layer.anim_props).filter(|own| curves(own).count() > 0);
    let has_clips = animated().any(|own| matches!(Subject::of(own), Subject::Node(_) | Subject::Channel(_)));
    if context.purpose == Purpose::Mesh {
        context.leave_out_if([
            (has_clips, Loss::Animation),
            (!file.skin_deformers.is_empty(), Loss::Skinning),
            (!file.blend_deformers.is_empty(), Loss::MorphTargets),
            (!file.cameras.is_empty(), Loss::Cameras),
            (file.lights.iter().any(|light| optics::kind(light).is_some()), Loss::Lights),
            (file.elements.iter().any(|element| properties::has_any(&element.props)), Loss::Properties),
        ]);
    } else {
        let is_real = |offset: &ufbx::Vec3| offset.x.abs().max(offset.y.abs()).max(offset.z.abs()) > 1e-3;
        let has_normals = file.blend_shapes.iter().any(|shape| shape.normal_offsets.iter().any(is_real));
        context.leave_out_if([
            (any_mesh(deformers::is_dual_quaternion), Loss::OfScene("dual-quaternion skinning")),
            (has_normals, Loss::OfScene("blend shapes' own normals")),
        ]);
    }
    for own in animated() {
        let Subject::Other(words) = Subject::of(own) else { continue };
        // Exporters key much that never changes. If the keys were not read, "animation" stands for these too.
        let changes = if file.metadata.animation_ignored { !has_clips } else { leaves_rest(own) };
        context.leave_out_if([(changes, Loss::OfScene(words))]);
    }
    let has_loose_faces = any_mesh(|mesh| mesh.num_point_faces + mesh.num_line_faces > 0);
    context.leave_out_if([
        (!file.constraints.is_empty(), Loss::OfScene("constraints")),
        (!file.cache_deformers.is_empty(), Loss::OfScene("vertex caches")),
        (file.lights.iter().any(|light| optics::kind(light).is_none()), Loss::OfScene("area and volume lights")),
        (has_loose_faces || !file.line_curves.is_empty() || !file.nurbs_curves.is_empty(), Loss::LinesAndPoints),
        (!file.nurbs_surfaces.is_empty(), Loss::NurbsSurfaces),
        (any_mesh(|mesh| mesh.face_hole.contains(&true)), Loss::HoleFaces),
        (any_mesh(|mesh| mesh.uv_sets.len() > 2), Loss::MoreUvSets),
        (any_mesh(|mesh| mesh.color_sets.len() > 1), Loss::MoreColorSets),
    ]);
}

/// Whether a property has a key with another value than the one it was saved with.
fn leaves_rest(animated: &ufbx::AnimProp) -> bool {
    let rest = value(&animated.element.props, &animated.prop_name, 0.0).to_array();
    animated.anim_value.curves.iter().zip(rest).any(|(curve, rest)| {
        curve.iter().flat_map(|curve| &curve.keyframes).any(|key| (key.value - rest).abs() > 1e-5 * rest.abs().max(1.0))
    })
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
