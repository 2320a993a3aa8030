//! Keeping some nodes of a scene. Baking the result gives what baking with the same selection does.

use foldhash::HashMap;

use crate::base::error::Result;
use crate::base::memory;
use crate::model::Model;
use crate::process::select::Selection;

/// Keeps the nodes that are selected, and the empty ones under those and under their joints, such as
/// sockets. Other nodes stay, bare, only where a kept one hangs from them or has them as joints.
pub(crate) fn keep(model: &mut Model, selection: &Selection) -> Result<()> {
    if selection.is_all() {
        return Ok(());
    }
    selection.check("node", model.nodes.iter().map(|node| &node.name[..]))?;
    let mut is_whole = memory::collect(model.nodes.iter().map(|node| selection.keeps(model.name(node))))?;
    let is_named = memory::collect(model.nodes.iter().map(|node| selection.names(model.name(node))))?;
    let (mut is_kept, mut has_skin) = (memory::copied(&is_whole)?, memory::zeroed::<bool>(model.skins.len())?);
    let objects =
        model.nodes.iter().zip(&is_whole).filter_map(|(node, &is_whole)| node.object.as_ref().filter(|_| is_whole));
    objects.filter_map(|object| object.skin).for_each(|skin| has_skin[skin] = true);
    for (skin, _) in model.skins.iter().zip(&has_skin).filter(|(_, is_used)| **is_used) {
        skin.joints.iter().for_each(|&(node, _)| is_kept[node] = true);
    }
    for (number, node) in model.nodes.iter_mut().enumerate() {
        if node.object.is_none() && node.parent.is_some_and(|parent| is_kept[parent]) && !selection.excludes(&node.name)
        {
            (is_whole[number], is_kept[number]) = (true, true);
        }
        node.object.take_if(|_| !is_whole[number]);
        node.presence.is_hidden &= !is_named[number];
    }
    for (number, node) in model.nodes.iter().enumerate().rev() {
        let above = node.parent.into_iter().chain(node.presence.level.map(|level| level.group));
        above.for_each(|above| is_kept[above] |= is_kept[number]);
    }
    model.cameras.retain(|camera| is_whole[camera.node]);
    model.lights.retain(|light| is_whole[light.node]);
    start_levels_at_zero(model)?;
    renumber(model, &is_kept)
}

/// The finest level that is left of each LOD group becomes its first.
fn start_levels_at_zero(model: &mut Model) -> Result<()> {
    let mut finest = HashMap::<usize, usize>::default();
    for level in model.nodes.iter().filter(|node| node.object.is_some()).filter_map(|node| node.presence.level) {
        finest.try_reserve(1)?;
        finest.entry(level.group).and_modify(|least| *least = level.number.min(*least)).or_insert(level.number);
    }
    for level in model.nodes.iter_mut().flat_map(|node| &mut node.presence.level) {
        level.number = level.number.saturating_sub(finest.get(&level.group).copied().unwrap_or(0));
    }
    Ok(())
}

/// A skin that loses a joint is one that nothing uses.
fn renumber(model: &mut Model, is_kept: &[bool]) -> Result<()> {
    let mut count = 0;
    let numbers = memory::collect(is_kept.iter().map(|&is_kept| {
        count += usize::from(is_kept);
        is_kept.then(|| count - 1)
    }))?;
    let mut kept = is_kept.iter();
    model.nodes.retain(|_| kept.next() == Some(&true));
    let follow = |node: &mut usize| numbers[*node].map(|number| *node = number).is_some();
    for node in &mut model.nodes {
        node.parent.take_if(|parent| !follow(parent));
        node.presence.level.take_if(|level| !follow(&mut level.group));
    }
    model.skins.iter_mut().for_each(|skin| skin.joints.retain_mut(|(node, _)| follow(node)));
    model.cameras.retain_mut(|camera| follow(&mut camera.node));
    model.lights.retain_mut(|light| follow(&mut light.node));
    model.clips.iter_mut().for_each(|clip| clip.tracks.retain_mut(|track| follow(&mut track.node)));
    Ok(())
}
