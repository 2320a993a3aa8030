//! Skins.

use cmf_runtime::scene::MOST_JOINTS;
use glam::{DAffine3, Mat4};

use super::accessor::Rows;
use super::buffers::Buffers;
use super::json::{self, named};
use super::nodes::Tree;
use crate::base::error::{Error, Result};
use crate::base::limits::{check_fixed, check_name};
use crate::base::memory;
use crate::formats::Purpose;
use crate::model::Skin;

/// The skins that the model keeps, and the number that each of the file's has among them.
pub(super) fn read_all(buffers: &Buffers, tree: &Tree, purpose: Purpose) -> Result<(Vec<Skin>, Vec<Option<usize>>)> {
    let all = &buffers.root.skins;
    let mut is_used = memory::filled(false, all.len())?;
    let members = tree.in_scene().take_while(|_| !all.is_empty());
    let of_meshes = members.filter_map(|(_, member)| member.source.mesh.and(member.source.skin));
    of_meshes.for_each(|skin| is_used[skin.0] = true);

    let (mut skins, mut numbers) = (Vec::new(), memory::filled(None, all.len())?);
    for (number, source) in all.iter().enumerate() {
        // A skeleton may come in a file of its own, with no mesh to use it.
        let is_in_scene = || source.joints.iter().all(|&joint| matches!(tree.number(joint), Ok(Some(_))));
        if is_used[number] || (purpose == Purpose::Scene && !source.joints.is_empty() && is_in_scene()) {
            let within = |error: Error| error.within(named("skin", number, source.name.as_deref()));
            numbers[number] = Some(skins.len());
            memory::push(&mut skins, read(buffers, source, tree, purpose).map_err(within)?)?;
        }
    }
    Ok((skins, numbers))
}

fn read(buffers: &Buffers, source: &json::Skin, tree: &Tree, purpose: Purpose) -> Result<Skin> {
    let rows = Rows::First(source.joints.len());
    let inverse_binds =
        source.inverse_bind_matrices.map(|accessor| buffers.floats::<16>(accessor, rows)).transpose()?;
    let mut joints = memory::with_capacity(source.joints.len())?;
    for (number, &joint) in source.joints.iter().enumerate() {
        let inverse_bind = inverse_binds.as_ref().map_or(Mat4::IDENTITY, |all| Mat4::from_cols_array(&all[number]));
        let node = tree.number(joint)?.expect("the tree has the joints of the skins that are kept");
        joints.push((node, DAffine3::from_mat4(inverse_bind.as_dmat4())));
    }
    let name = source.name.clone().unwrap_or_default();
    // Baking needs only the joints that have weight.
    if purpose == Purpose::Scene {
        check_name(&name)?;
        check_fixed(joints.len(), MOST_JOINTS, "joints")?;
        if let Some(joint) = joints.iter().position(|(_, inverse_bind)| !inverse_bind.is_finite()) {
            return Err(Error::invalid(format!("the inverse bind matrix of joint {joint} is not finite numbers")));
        }
    }
    Ok(Skin { name, joints })
}
