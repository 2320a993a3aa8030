//! Where a model's bytes go.

use cmf_runtime::Section;

use crate::gpu::{self, Description, Semantic};
use crate::mesh::Mesh;
use crate::options::{Format, Layout};
use crate::pipeline::SourceInfo;

/// The bytes spent on one thing.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// The thing, such as "normals".
    pub name: &'static str,
    /// Its size.
    pub bytes: u64,
}

/// What some sections hold, and their tags.
type Kind = (&'static str, &'static [&'static [u8; 4]]);

const BUFFERS: [Kind; 2] = [("vertices", &[b"VERT"]), ("indices", &[b"INDX"])];
const IMAGES: Kind = ("images", &[b"IMAG"]);

pub(super) fn of_sections(sections: &[Section], file_bytes: u64) -> Vec<Share> {
    let own: [Kind; 3] = [
        ("packed model", &[b"PACK"]),
        ("parts and materials", &[b"PART", b"MATL", b"LODS", b"TEXT", b"MATX", b"STRS"]),
        IMAGES,
    ];
    by_kind(&own, sections, file_bytes)
}

pub(super) fn of_scene_sections(sections: &[Section], file_bytes: u64) -> Vec<Share> {
    let own: [Kind; 10] = [
        ("packed geometry", &[b"PACK"]),
        ("packed nodes, names, properties and targets", &[b"TABS"]),
        ("nodes", &[b"NODE", b"CAMS", b"LITE", b"LODG"]),
        ("names and texts", &[b"TEXT"]),
        ("properties", &[b"PROP"]),
        ("meshes and materials", &[b"MESH", b"SLOT", b"GEOM", b"ATTR", b"PART", b"MATL", b"MATX", b"STRS"]),
        ("skins", &[b"SKIN", b"JOIN"]),
        ("morph targets", &[b"TARG", b"DELT", b"WGHT"]),
        ("clips", &[b"CLIP", b"KEYS", b"KEYP"]),
        IMAGES,
    ];
    by_kind(&own, sections, file_bytes)
}

fn by_kind(kinds: &[Kind], sections: &[Section], file_bytes: u64) -> Vec<Share> {
    let sum = |tags: &[&[u8; 4]]| {
        sections.iter().filter(|section| tags.contains(&&section.tag)).map(|section| section.bytes.len() as u64).sum()
    };
    let shares = BUFFERS.iter().chain(kinds).map(|&(name, tags)| (name, sum(tags)));
    with_rest(shares.filter(|&(_, bytes)| bytes > 0), "the rest", file_bytes)
}

/// Array by array for the formats that hold them just as a mesh does, and otherwise file by file.
pub(super) fn of_arrays(mesh: &Mesh, source: &SourceInfo, compressed: bool) -> Vec<Share> {
    let rest = match (source.format, source.layout) {
        _ if compressed => return with_rest([].into_iter(), "compressed arrays", source.bytes),
        (_, Some(Layout::V1)) if mesh.colors().is_some() => "colours, indices and headers",
        (_, Some(Layout::V1)) | (Format::Bob, _) => "indices and headers",
        (Format::Cmf | Format::Ibo, _) => "header",
        _ => {
            let sides = source.side_files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum::<u64>();
            return with_rest([("the file itself", source.bytes)].into_iter(), "side files", source.bytes + sides);
        }
    };
    let arrays = mesh.semantics().filter(|&(semantic, _)| semantic != Semantic::Color).map(|(semantic, values)| {
        // Version 1 keeps no sign with a tangent.
        (semantic.plural(), (values * semantic.float_format().size().min(12)) as u64)
    });
    with_rest(arrays, rest, source.bytes)
}

fn with_rest(known: impl Iterator<Item = (&'static str, u64)>, rest: &'static str, total: u64) -> Vec<Share> {
    let mut shares = Vec::from_iter(known.map(|(name, bytes)| Share { name, bytes }));
    let bytes = total.saturating_sub(shares.iter().map(|share| share.bytes).sum());
    shares.extend((bytes > 0).then_some(Share { name: rest, bytes }));
    shares
}

pub(super) fn of_buffers(model: &Description) -> Vec<Share> {
    let attributes = model.layout.attributes.iter().map(|attribute| (attribute.semantic, attribute.format.size()));
    buffers(attributes, model.vertex_count as usize, model.index_count())
}

pub(super) fn of_geometries<'a>(models: impl Iterator<Item = &'a Description>) -> Vec<Share> {
    let mut all = Vec::<Share>::new();
    for share in models.flat_map(of_buffers) {
        match all.iter_mut().find(|known| known.name == share.name) {
            Some(known) => known.bytes += share.bytes,
            None => all.push(share),
        }
    }
    all.sort_by_key(|share| share.name == "indices");
    all
}

pub(super) fn of_floats(mesh: &Mesh, vertices: usize) -> Vec<Share> {
    let attributes = mesh.semantics().map(|(semantic, _)| (semantic, semantic.float_format().size()));
    buffers(attributes, vertices, mesh.corner_count())
}

fn buffers(attributes: impl Iterator<Item = (Semantic, usize)>, vertices: usize, indices: usize) -> Vec<Share> {
    let share =
        |name, count: usize, size: usize| Share { name, bytes: (count as u64 * size as u64).next_multiple_of(4) };
    let attributes = attributes.map(|(semantic, size)| share(semantic.plural(), vertices, size));
    attributes.chain([share("indices", indices, gpu::index_size(vertices))]).collect()
}
