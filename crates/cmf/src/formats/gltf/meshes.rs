//! Each mesh that the scene uses, once.

use std::ops::Range;
use std::sync::Arc;

use cmf_runtime::scene::MOST_TARGETS;

use super::buffers::Buffers;
use super::extras::TARGET_NAMES;
use super::json::{self, named};
use super::nodes::{self, Tree};
use super::primitive::{self, Wanted};
use crate::base::error::{Error, Result};
use crate::base::limits::{check_fixed, check_name};
use crate::base::{memory, parallel};
use crate::formats::{Context, Purpose};
use crate::model::{About, Shape, Tally};
use crate::options::Loss;

/// A mesh that the scene uses.
#[derive(Default)]
pub(super) struct Used {
    /// Those that have triangles.
    pub(super) primitives: Vec<usize>,
    triangles: u64,
    pub(super) shapes: Range<usize>,
    pub(super) wanted: Wanted,
    pub(super) about: Option<Arc<About>>,
}

/// What will be read, by what the JSON declares.
pub(super) struct Survey<'a> {
    buffers: &'a Buffers<'a>,
    /// For each of the file's meshes.
    meshes: Vec<Option<Used>>,
    /// The mesh and primitive of each shape.
    origins: Vec<(usize, usize)>,
}

impl<'a> Survey<'a> {
    /// Checks the scene against the limits, and reports what its meshes will lose.
    pub(super) fn new(buffers: &'a Buffers<'a>, tree: &Tree, context: &mut Context) -> Result<Self> {
        let all = &buffers.root.meshes;
        let mut survey = Self { buffers, meshes: memory::collect(all.iter().map(|_| None))?, origins: Vec::new() };
        let mut tally = Tally::new(context.purpose == Purpose::Scene);
        for (_, member) in tree.in_scene() {
            let (node, Some(index)) = (member.source, member.source.mesh) else { continue };
            let mesh = index.of(all, "mesh").map_err(|error| error.within(member))?;
            let within = |error: Error| error.within(named("mesh", index.0, mesh.name.as_deref()));
            let used = match &mut survey.meshes[index.0] {
                Some(known) => known,
                unknown => unknown.insert(surveyed(buffers, mesh, context).map_err(within)?),
            };
            let copies = nodes::copy_count(buffers, node).map_err(|error| error.within(member))?;
            tally.add(index.0, copies, used.primitives.len(), used.triangles, &context.limits)?;
            if used.shapes.is_empty() && copies > 0 {
                used.shapes = survey.origins.len()..survey.origins.len() + used.primitives.len();
                used.primitives.iter().try_for_each(|&number| memory::push(&mut survey.origins, (index.0, number)))?;
            }
            context.leave_out_if([(nodes::has_other_attributes(node), Loss::OtherAttributes)]);
            used.wanted.binding |= node.skin.is_some();
            if context.purpose == Purpose::Mesh {
                let (morphs, weights) = (&mut used.wanted.morphs, active_weights(node, mesh));
                memory::pad(morphs, weights.len(), false)?;
                morphs.iter_mut().zip(weights).for_each(|(is_wanted, &weight)| *is_wanted |= weight != 0.0);
                context.leave_out_if([(node.skin.is_some(), Loss::Skinning)]);
            }
        }
        Ok(survey)
    }

    /// One that a node of the scene has.
    pub(super) fn used(&self, mesh: usize) -> &Used {
        self.meshes[mesh].as_ref().expect("each node's mesh was surveyed")
    }

    pub(super) fn shapes(&self) -> Result<Vec<Shape>> {
        parallel::map(self.origins.iter().enumerate(), |(shape, &(mesh, number))| {
            let source = &self.buffers.root.meshes[mesh].primitives[number];
            let used = self.used(mesh);
            primitive::shape(self.buffers, source, (shape - used.shapes.start) as u32, &used.wanted)
                .map_err(|error| error.within(self.describe(shape)))
        })
    }

    /// A shape, for a message.
    pub(super) fn describe(&self, shape: usize) -> String {
        let (mesh, number) = self.origins[shape];
        format!("{}, primitive {number}", named("mesh", mesh, self.buffers.root.meshes[mesh].name.as_deref()))
    }
}

/// A node's weights, up to the last that counts.
pub(super) fn active_weights<'a>(node: &'a json::Node, mesh: &'a json::Mesh) -> &'a [f32] {
    let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
    &weights[..weights.iter().rposition(|&weight| weight != 0.0).map_or(0, |last| last + 1)]
}

fn surveyed(buffers: &Buffers, mesh: &json::Mesh, context: &mut Context) -> Result<Used> {
    let (mut used, purpose) = (Used::default(), context.purpose);
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let mut moved = primitive.targets.iter().flat_map(|target| target.keys());
        let moves_paint = moved.any(|name| name.starts_with("TEXCOORD_") || name.starts_with("COLOR_"));
        context.leave_out_if([
            (primitive.is_lines_or_points(), Loss::LinesAndPoints),
            (purpose == Purpose::Mesh && !primitive.targets.is_empty(), Loss::MorphTargets),
            (purpose == Purpose::Scene && moves_paint, Loss::OfScene("morphing of UVs and colours")),
            (primitive.attributes.contains_key("TEXCOORD_2"), Loss::MoreUvSets),
            (primitive.attributes.contains_key("COLOR_1"), Loss::MoreColorSets),
            (primitive.attributes.keys().any(|name| name.starts_with('_')), Loss::OtherAttributes),
        ]);
        if let triangles @ 1.. = primitive.triangle_count(buffers)? {
            memory::push(&mut used.primitives, number)?;
            used.triangles = used.triangles.saturating_add(triangles as u64);
        }
    }
    if purpose != Purpose::Mesh {
        // Each primitive should have them all, but some exporters leave out those of one that does not move.
        let targets = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        check_fixed(targets, MOST_TARGETS, "morph targets")?;
        used.wanted = Wanted { binding: false, morphs: vec![true; targets], is_for_scene: purpose == Purpose::Scene };
        used.about = Some(Arc::new(about(mesh, targets)?));
    }
    Ok(used)
}

fn about(mesh: &json::Mesh, targets: usize) -> Result<About> {
    let properties = mesh.extras.properties_besides(|key| key == TARGET_NAMES)?;
    let mut about = About { name: mesh.name.clone().unwrap_or_default(), properties, target_names: Vec::new() };
    // Older exporters put the names on a primitive.
    let owners = [&mesh.extras].into_iter().chain(mesh.primitives.iter().map(|primitive| &primitive.extras));
    let extras = owners.take_while(|_| targets > 0).map(|own| own.value()).find(|own| own[TARGET_NAMES].is_array());
    for target in 0..targets {
        let name = extras.as_ref().and_then(|extras| extras[TARGET_NAMES][target].as_str()).unwrap_or_default();
        check_name(name)?;
        memory::push(&mut about.target_names, name.to_owned())?;
    }
    Ok(about)
}
