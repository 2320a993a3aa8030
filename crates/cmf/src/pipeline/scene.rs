//! From a stage to a file.

use cmf_runtime::scene::SceneData;

use super::save::{Saved, SavedScene, finish, ship};
use super::target::Plan;
use crate::base::error::Result;
use crate::base::output::Sink;
use crate::base::parallel;
use crate::base::side_files::Reach;
use crate::formats::{self, Orientation};
use crate::gpu::Kind;
use crate::mesh::{Polygons, Shading};
use crate::options::Format;
use crate::process::normals;
use crate::process::scene::build::{self, Report, SceneSteps};
use crate::process::scene::{Stage, reorient};

pub(super) fn write(mut stage: Stage, reach: Option<&Reach>, plan: Plan) -> Result<Saved> {
    let (options, is_cmf) = (plan.options, plan.format == Format::Cmf);
    let merged_meshes = stage.merged;
    let (data, report) = parallel::with_threads(options.threads, || {
        for mesh in stage.pieces.iter_mut().map(|piece| &mut piece.mesh) {
            mesh.retain(|semantic| options.attributes.include(semantic));
            if options.attributes.normals {
                normals::complete(mesh, &Polygons::default(), &Shading::ByAngle, None)?;
            }
        }
        if let Orientation::Fixed = plan.holds().conventions {
            let recorded = [stage.data.conventions, stage.asked];
            reorient::stage(&mut stage, recorded, 1.0)?;
        }
        // A quantised source keeps its grids and its number of levels.
        let quantize = options.quantize.or((is_cmf && stage.has_grids()).then(Default::default));
        let steps = SceneSteps {
            quantize,
            // A GLB holds keys as floats, so rounding them gains nothing there.
            clips: quantize.filter(|_| is_cmf).map(|_| options.clip_error),
            lods: if options.lods == 0 && is_cmf { stage.lods } else { options.lods },
            // The codec finds an order of its own.
            order: is_cmf && !options.compress,
            drops_collapsed: options.compress && options.quantize.is_some(),
            influences: options.influences,
        };
        build::build(stage, steps)
    })?;
    let Report { positions, collapsed, influence_error, clip_error } = report;
    let scene = Some(SavedScene { merged_meshes, influence_error, clip_error, ..SavedScene::default() });
    let saved = Saved { collapsed, scene, ..Saved::default() }.with_positions(positions);
    write_data(data, saved, reach, plan)
}

/// Writes a scene whose buffers are final. `saved` has what is known of it so far.
pub(super) fn write_data(mut data: SceneData, mut saved: Saved, reach: Option<&Reach>, plan: Plan) -> Result<Saved> {
    let models = || data.geometries.iter().map(|geometry| &geometry.buffers.description);
    let has_uvs = models().flat_map(|model| &model.layout.attributes).any(|own| own.semantic.kind() == Kind::Uv);
    saved.triangles = models().map(|model| model.triangle_count()).sum();
    let scene = saved.scene.get_or_insert_default();
    (scene.nodes, scene.meshes, scene.clips) = (data.nodes.len(), data.meshes.len(), data.clips.len());
    scene.instances = data.nodes.iter().filter(|node| node.mesh.is_some()).count();

    let shipment = ship(&mut data.materials, &mut data.images, reach, &plan, has_uvs)?;
    let Plan { options, format, must_keep_all, .. } = plan;
    let encode = |sink: &mut Sink| {
        match format {
            Format::Cmf => saved.vertices = data.write(options.compression(), sink)?,
            #[cfg(feature = "gltf")]
            Format::Glb => (saved.vertices, saved.losses) = formats::gltf::write_scene(&data, &shipment.broken, sink)?,
            _ => return Err(formats::not_built(format)),
        }
        finish(saved, shipment, must_keep_all)
    };
    let (saved, bytes) = plan.run(None, |sink, _| parallel::with_threads(options.threads, || encode(sink)))?;
    Ok(Saved { bytes, ..saved })
}
