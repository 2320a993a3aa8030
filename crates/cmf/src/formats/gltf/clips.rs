//! Animations as clips, with every key as it is stored.

use cmf_runtime::scene::{ClipData, Interpolation, MOST_KEYS, Motion, Track};
use foldhash::HashMap;

use super::accessor::{Rows, are_finite};
use super::buffers::Buffers;
use super::json::{Animation, AnimationSampler, Channel, Index, named};
use super::losses::OTHER_ANIMATION;
use super::nodes::Tree;
use crate::base::error::{Error, Result};
use crate::base::limits::{check_fixed, check_name};
use crate::base::{memory, parallel};
use crate::formats::{Context, Purpose};
use crate::model::{Local, Node};
use crate::options::Loss;

/// glTF's name for each [`Motion`].
pub(super) const MOTIONS: [&str; 4] = ["translation", "rotation", "scale", "weights"];

/// The same for each [`Interpolation`].
pub(super) const INTERPOLATIONS: [&str; 3] = ["STEP", "LINEAR", "CUBICSPLINE"];

/// A track whose keys have not been read.
struct Planned<'a> {
    track: Track,
    /// The file's number for its node.
    node: Index,
    sampler: &'a AnimationSampler,
    /// The floats in a value.
    width: usize,
}

/// The tree's `nodes` must have their objects. Those that a clip moves are left in the form that it can move.
pub(super) fn read_all(
    buffers: &Buffers,
    tree: &Tree,
    nodes: &mut [Node],
    context: &mut Context,
) -> Result<Vec<ClipData>> {
    let root = buffers.root;
    let sources = parallel::map(root.animations.iter().enumerate(), |(number, source)| {
        source.parse().map_err(|error| error.within(named("clip", number, None)))
    })?;
    let describe = |number: usize| named("clip", number, sources[number].name.as_deref());
    let mut plans = memory::with_capacity(sources.len())?;
    for (number, source) in sources.iter().enumerate() {
        plans.push(plan(buffers, source, tree, nodes, context).map_err(|error| error.within(describe(number)))?);
    }
    // Any number of tracks may share one accessor, and each gets a copy.
    let bytes = |own: &Planned| {
        let count = |index| buffers.accessor(index).map_or(0, |accessor| accessor.count.0);
        count(own.sampler.input).saturating_mul(4 + 4 * own.width * own.track.values_in_key())
    };
    buffers.foresee(plans.iter().flatten().map(bytes).fold(0, usize::saturating_add))?;

    parallel::map(plans.into_iter().enumerate(), |(number, plan)| {
        let mut clip = ClipData { name: sources[number].name.clone().unwrap_or_default(), ..ClipData::default() };
        memory::reserve(&mut clip.tracks, plan.len())?;
        for planned in plan {
            let (node, motion) = (planned.node, MOTIONS[planned.track.motion as usize]);
            let within = |error: Error| {
                error.within(format_args!("{}, the {motion} of {}", describe(number), root.node_named(node.0)))
            };
            let track = read(buffers, planned).map_err(within)?;
            clip.duration = track.times.last().map_or(0.0, |&last| last).max(clip.duration);
            clip.tracks.push(track);
        }
        Ok(clip)
    })
}

fn plan<'a>(
    buffers: &Buffers,
    source: &'a Animation,
    tree: &Tree,
    nodes: &mut [Node],
    context: &mut Context,
) -> Result<Vec<Planned<'a>>> {
    source.name.iter().try_for_each(check_name)?;
    let has_extras = source.extras.has_any()
        || source.channels.iter().any(|channel| channel.extras.has_any())
        || source.samplers.iter().any(|sampler| sampler.extras.has_any());
    context.leave_out_if([(has_extras, Loss::OfScene("custom properties of clips"))]);

    let (mut plan, mut places) = (memory::with_capacity(source.channels.len())?, HashMap::default());
    places.try_reserve(source.channels.len())?;
    for channel in &source.channels {
        let Some(planned) = plan_track(buffers, source, channel, tree, nodes, context)? else { continue };
        let place = *places.entry((planned.node, planned.track.motion)).or_insert(plan.len());
        if place == plan.len() {
            plan.push(planned);
        } else {
            let (node, motion) = (buffers.root.node_named(planned.node.0), &channel.target.path);
            context.note(&format!("a clip sets the {motion} of {node} twice, so only the later channel is kept"));
            plan[place] = planned;
        }
    }
    Ok(plan)
}

/// `None` if the channel moves nothing that the model has.
fn plan_track<'a>(
    buffers: &Buffers,
    source: &'a Animation,
    channel: &Channel,
    tree: &Tree,
    nodes: &mut [Node],
    context: &mut Context,
) -> Result<Option<Planned<'a>>> {
    let motion = MOTIONS.iter().position(|&path| path == channel.target.path).map(|at| Motion::ALL[at]);
    let (Some(index), Some(motion)) = (channel.target.node, motion) else {
        context.leave_out(OTHER_ANIMATION);
        return Ok(None);
    };
    let Some(number) = tree.number(index)? else { return Ok(None) };
    let sampler = channel.sampler.of(&source.samplers, "sampler")?;
    let name = sampler.interpolation.as_deref().unwrap_or("LINEAR");
    let Some(interpolation) = INTERPOLATIONS.iter().position(|&known| known == name).map(|at| Interpolation::ALL[at])
    else {
        return Err(Error::invalid(format!("\"{name:.200}\" is not an interpolation")));
    };
    let node = &mut nodes[number];
    let width = match (motion, &node.object) {
        (Motion::Weights, Some(object)) if !object.copies.is_empty() && context.purpose == Purpose::Scene => {
            context.leave_out(Loss::OfScene("animated morph weights of GPU instances"));
            return Ok(None);
        }
        (Motion::Weights, Some(object)) => object.weights.len(),
        (Motion::Weights, None) => {
            context.leave_out(Loss::OfScene("morph weights of nodes that have no mesh"));
            return Ok(None);
        }
        _ => {
            make_movable(node).map_err(|error| error.within(buffers.root.node_named(index.0)))?;
            if motion == Motion::Rotation { 4 } else { 3 }
        }
    };
    let track = Track { node: number, motion, interpolation, times: Vec::new(), values: Vec::new() };
    Ok(Some(Planned { track, node: index, sampler, width }))
}

/// glTF forbids a matrix on a node that moves, but viewers take one apart.
fn make_movable(node: &mut Node) -> Result<()> {
    let (trs, None) = node.transform.split() else {
        return Err(Error::invalid("its matrix shears, so it cannot be moved"));
    };
    node.transform = Local::Trs(trs);
    Ok(())
}

fn read(buffers: &Buffers, Planned { mut track, sampler, width, .. }: Planned) -> Result<Track> {
    let keys = buffers.count(sampler.input)?;
    check_fixed(keys, MOST_KEYS, "keys")?;
    track.times = buffers.floats::<1>(sampler.input, Rows::First(keys))?.into_flattened();
    if track.times.is_empty() {
        return Err(Error::invalid("it has no keys"));
    } else if !are_finite(&track.times) {
        return Err(Error::invalid("a key's time is not a finite number"));
    } else if let Some([before, after]) = track.times.array_windows().find(|[before, after]| after < before) {
        return Err(Error::invalid(format!("its key times fall, from {before} to {after}")));
    }

    let output = buffers.accessor(sampler.output)?;
    let (rows, item) = (Rows::First(output.count.0), if track.motion == Motion::Weights { 1 } else { width });
    let (has, needs) = (rows.len().saturating_mul(output.width()?), keys * track.values_in_key() * width);
    if has != needs || needs == 0 {
        let targets = if track.motion == Motion::Weights { format!(" of {width} morph targets") } else { "".into() };
        return Err(Error::invalid(format!("it has {has} numbers, where {keys} keys{targets} need {needs}")));
    }
    track.values = match (item, output.width()?) {
        (1, _) => buffers.floats::<1>(sampler.output, rows)?.into_flattened(),
        (3, _) => buffers.floats::<3>(sampler.output, rows)?.into_flattened(),
        (_, 4) => buffers.floats::<4>(sampler.output, rows)?.into_flattened(),
        (_, other) => return Err(Error::invalid(format!("its values have {other} numbers, where 4 are needed"))),
    };
    if are_finite(&track.values) { Ok(track) } else { Err(Error::invalid("a key's value is not a finite number")) }
}
