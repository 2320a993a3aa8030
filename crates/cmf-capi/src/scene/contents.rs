//! Asking an open scene for what it holds.

use std::ptr;

use super::clip::CMF_Clip;
use super::deform::{CMF_Skin, CMF_Target};
use super::description::{CMF_Geometry, CMF_SceneInfo, CMF_SceneMesh, Described, DescribedGeometry};
use super::node::CMF_Node;
use super::open::{CMF_Scene, required};
use super::optics::{CMF_Camera, CMF_Light};
use super::property::CMF_Property;
use crate::arguments::item;
use crate::call::{Result, answer};
use crate::description::{CMF_Attribute, CMF_Level, CMF_Part, find_attribute};
use crate::full_material::CMF_FullMaterial;
use crate::image::CMF_Image;

fn lend<T>(scene: Option<&CMF_Scene>, find: impl FnOnce(&Described) -> Result<&T>) -> *const T {
    answer(ptr::null(), || find(&required(scene)?.described).map(ptr::from_ref))
}

fn geometry(scene: &Described, number: u32) -> Result<&DescribedGeometry> {
    item(&scene.geometries, number, "geometry", "scene")
}

/// The scene's sizes, or NULL if @p Scene is NULL.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetSceneInfo(Scene: Option<&CMF_Scene>) -> *const CMF_SceneInfo {
    lend(Scene, |scene| Ok(&scene.info))
}

/// A node. Parents come before their children.
///
/// The first call for a node or for properties makes the structs of all of them, and returns NULL if it cannot.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetNode(Scene: Option<&CMF_Scene>, Node: u32) -> *const CMF_Node {
    answer(ptr::null(), || item(&required(Scene)?.tree()?.nodes, Node, "node", "scene").map(ptr::from_ref))
}

/// A mesh, with its instances.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetSceneMesh(Scene: Option<&CMF_Scene>, Mesh: u32) -> *const CMF_SceneMesh {
    lend(Scene, |scene| Ok(&item(&scene.meshes, Mesh, "mesh", "scene")?.0))
}

/// A part of a mesh, which has the mesh's name. Its material is a number for CMF_GetSceneMaterial(), and its
/// indices are counted from the start of the scene's index buffer, in CMF_Geometry::IndexSize.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetScenePart(Scene: Option<&CMF_Scene>, Mesh: u32, Part: u32) -> *const CMF_Part {
    lend(Scene, |scene| item(&item(&scene.meshes, Mesh, "mesh", "scene")?.1, Part, "part", "mesh"))
}

/// A geometry.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetGeometry(Scene: Option<&CMF_Scene>, Geometry: u32) -> *const CMF_Geometry {
    lend(Scene, |scene| Ok(&geometry(scene, Geometry)?.sizes))
}

/// A geometry's attribute with a #CMF_Semantic, or NULL if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetGeometryAttribute(
    Scene: Option<&CMF_Scene>,
    Geometry: u32,
    Semantic: u32,
) -> *const CMF_Attribute {
    answer(ptr::null(), || Ok(find_attribute(&geometry(&required(Scene)?.described, Geometry)?.attributes, Semantic)))
}

/// A geometry's level of detail, from 0 for the full one to the coarsest. Its indices are counted as a part's are.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetGeometryLevel(Scene: Option<&CMF_Scene>, Geometry: u32, Level: u32) -> *const CMF_Level {
    lend(Scene, |scene| item(&geometry(scene, Geometry)?.levels, Level, "level", "geometry"))
}

/// A geometry's morph target.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetTarget(Scene: Option<&CMF_Scene>, Geometry: u32, Target: u32) -> *const CMF_Target {
    lend(Scene, |scene| item(&geometry(scene, Geometry)?.targets, Target, "morph target", "geometry"))
}

/// A material.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetSceneMaterial(Scene: Option<&CMF_Scene>, Material: u32) -> *const CMF_FullMaterial {
    lend(Scene, |scene| item(&scene.materials, Material, "material", "scene"))
}

/// An image inside the scene. It is not copied or decoded.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetSceneImage(Scene: Option<&CMF_Scene>, Image: u32) -> *const CMF_Image {
    lend(Scene, |scene| item(&scene.images, Image, "image", "scene"))
}

/// A camera.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetCamera(Scene: Option<&CMF_Scene>, Camera: u32) -> *const CMF_Camera {
    lend(Scene, |scene| item(&scene.cameras, Camera, "camera", "scene"))
}

/// A light.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetLight(Scene: Option<&CMF_Scene>, Light: u32) -> *const CMF_Light {
    lend(Scene, |scene| item(&scene.lights, Light, "light", "scene"))
}

/// A skin.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetSkin(Scene: Option<&CMF_Scene>, Skin: u32) -> *const CMF_Skin {
    lend(Scene, |scene| item(&scene.skins, Skin, "skin", "scene"))
}

/// A clip's name, duration and bounds. It is not decoded for this.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetClip(Scene: Option<&CMF_Scene>, Clip: u32) -> *const CMF_Clip {
    lend(Scene, |scene| item(&scene.clips, Clip, "clip", "scene"))
}

/// The first of the whole scene's properties, or NULL if it has none. A node's are CMF_Node::Properties.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetSceneProperties(Scene: Option<&CMF_Scene>) -> *const CMF_Property {
    answer(ptr::null(), || Ok(required(Scene)?.tree()?.of_scene))
}

/// The first of a mesh's properties, or NULL if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetMeshProperties(Scene: Option<&CMF_Scene>, Mesh: u32) -> *const CMF_Property {
    answer(ptr::null(), || item(&required(Scene)?.tree()?.of_meshes, Mesh, "mesh", "scene").copied())
}

/// The first of a material's properties, or NULL if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn CMF_GetMaterialProperties(Scene: Option<&CMF_Scene>, Material: u32) -> *const CMF_Property {
    answer(ptr::null(), || item(&required(Scene)?.tree()?.of_materials, Material, "material", "scene").copied())
}
