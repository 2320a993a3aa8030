//! Finding things by name.

use std::ffi::c_char;
use std::ptr;

use cmf::{Scene, printable};

use super::open::{CMF_Scene, required};
use super::property::CMF_Property;
use crate::arguments::{required_text, text};
use crate::call::{Failure, answer};

/// Has the contract of [`crate::arguments`].
unsafe fn find(
    scene: Option<&CMF_Scene>,
    name: *const c_char,
    what: &str,
    search: impl FnOnce(&Scene, &str) -> Option<usize>,
) -> i32 {
    answer(-1, || {
        // SAFETY: the same contract.
        let (scene, name) = (required(scene)?, unsafe { required_text(name, "Name") }?);
        let missing = || Failure::argument(format!("the scene has no {what} named \"{}\"", printable(name)));
        search(scene.view(), name).map(|number| number as i32).ok_or_else(missing)
    })
}

/// The number of the first node with this name, or -1. It looks at each in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_FindNode(Scene: Option<&CMF_Scene>, Name: *const c_char) -> i32 {
    // SAFETY: the pointer is as documented.
    unsafe { find(Scene, Name, "node", |scene, name| scene.find(name)) }
}

/// The number of the first clip with this name, or -1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_FindClip(Scene: Option<&CMF_Scene>, Name: *const c_char) -> i32 {
    // SAFETY: the pointer is as documented.
    unsafe { find(Scene, Name, "clip", |scene, name| scene.find_clip(name)) }
}

/// The first property with this name, from @p First on, or NULL. It does not look inside any.
///
/// @param First A property that a scene gave, such as CMF_Node::Properties or CMF_Property::Inside, or NULL.
/// @param Name The name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn CMF_FindProperty(First: Option<&CMF_Property>, Name: *const c_char) -> *const CMF_Property {
    // SAFETY: the pointers are as documented, so the names and links are those of an open scene.
    answer(ptr::null(), || unsafe {
        let name = required_text(Name, "Name")?;
        let mut all = std::iter::successors(First, |property| property.Next.as_ref());
        let found = all.find(|property| text(property.Name, "").is_ok_and(|own| own == name));
        Ok(found.map_or(ptr::null(), ptr::from_ref))
    })
}
