//! The records of each table. A field is one 32-bit word or several.

use bytemuck::{Pod, Zeroable};

use crate::gpu::Bounds;
use crate::scene::{Delta, Joint, Transform};
use crate::v2::buffers::AttributeRecord;

/// An index of nothing.
pub(super) const NONE: u32 = u32::MAX;

pub(super) fn index(number: u32) -> Option<usize> {
    (number != NONE).then_some(number as usize)
}

/// An index that is too large stays out of range, and does not wrap into it.
pub(super) fn number(index: impl Into<Option<usize>>) -> u32 {
    index.into().map_or(NONE, |index| index.min(NONE as usize - 1) as u32)
}

pub(super) trait Record: Pod {
    const TAG: [u8; 4];
    /// Whether a reader that does not know it must refuse the file.
    const REQUIRED: bool;
    /// A letter for each word: `n` for a number, `f` for a float and `t` for an offset into the text.
    const COLUMNS: &str;
}

macro_rules! tables {
    ($($record:ty = $tag:literal, $required:literal, $columns:literal;)*) => {$(
        impl Record for $record {
            const TAG: [u8; 4] = *$tag;
            const REQUIRED: bool = $required;
            const COLUMNS: &str = $columns;
        }
        const _: () = assert!(4 * $columns.len() == size_of::<$record>());
    )*};
}

tables! {
    NodeRecord = b"NODE", true, "tnnnnffffffffff";
    MeshRecord = b"MESH", true, "tnn";
    SlotRecord = b"SLOT", true, "n";
    GeometryRecord = b"GEOM", true, "nnnnnnnnnffffff";
    AttributeRecord = b"ATTR", true, "nnffffnnnnnnnn";
    PartRecord = b"PART", true, "nnfffffff";
    MaterialRecord = b"MATL", false, "tfffffftttttt";
    PropertyRecord = b"PROP", false, "nntntnnn";
    CameraRecord = b"CAMS", false, "tnnffffffffff";
    LightRecord = b"LITE", false, "tnnffffffffff";
    LevelRecord = b"LODG", false, "nnnf";
    SkinRecord = b"SKIN", false, "tnn";
    Joint = b"JOIN", false, "nffffffffffffffff";
    TargetRecord = b"TARG", false, "tnnn";
    Delta = b"DELT", false, "nfffffffff";
    WeightRecord = b"WGHT", false, "nf";
    ClipRecord = b"CLIP", false, "tnffffffff";
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
        #[repr(C)]
        pub(super) struct $name { $($(#[$meta])* pub(super) $field: $type,)* }
    )*};
}

/// The flags of a node.
pub(super) mod flag {
    pub(crate) const HIDDEN: u32 = 1;
    /// It is in a level of an LOD group, and not the finest.
    pub(crate) const COARSE: u32 = 2;
    pub(crate) const MIRRORED: u32 = 4;
    pub(crate) const COPY: u32 = 8;
}

records! {
    NodeRecord {
        name: u32,
        parent: u32,
        mesh: u32,
        skin: u32,
        flags: u32,
        transform: Transform,
    }
    MeshRecord {
        name: u32,
        geometry: u32,
        /// It has a slot for each of its geometry's parts.
        first_slot: u32,
    }
    SlotRecord {
        material: u32,
    }
    GeometryRecord {
        first_attribute: u32,
        attribute_count: u32,
        stride: u32,
        first_vertex: u32,
        vertex_count: u32,
        index_size: u32,
        first_part: u32,
        part_count: u32,
        level_count: u32,
        bounds: Bounds,
    }
    /// One part in one level of detail.
    PartRecord {
        first_index: u32,
        index_count: u32,
        error: f32,
        bounds: Bounds,
    }
    MaterialRecord {
        name: u32,
        base_color: [f32; 4],
        metallic: f32,
        roughness: f32,
        paths: [u32; 6],
    }
    PropertyRecord {
        /// Its kind and its number.
        owner: [u32; 2],
        name: u32,
        kind: u32,
        text: u32,
        inside: u32,
        /// An `i64` or an `f64`.
        value: [u32; 2],
    }
    CameraRecord {
        name: u32,
        node: u32,
        kind: u32,
        /// The two numbers of its projection.
        view: [f32; 2],
        near: f32,
        far: f32,
        forward: [f32; 3],
        up: [f32; 3],
    }
    LightRecord {
        name: u32,
        node: u32,
        kind: u32,
        color: [f32; 3],
        intensity: f32,
        range: f32,
        inner_angle: f32,
        outer_angle: f32,
        forward: [f32; 3],
    }
    LevelRecord {
        node: u32,
        group: u32,
        number: u32,
        distance: f32,
    }
    SkinRecord {
        name: u32,
        first_joint: u32,
        joint_count: u32,
    }
    TargetRecord {
        name: u32,
        geometry: u32,
        first_delta: u32,
        delta_count: u32,
    }
    /// One morph target of one node.
    WeightRecord {
        node: u32,
        weight: f32,
    }
    ClipRecord {
        name: u32,
        /// The words that its keys take when they are stored. They follow those of the clip before.
        size: u32,
        duration: f32,
        error: f32,
        bounds: Bounds,
    }
}

impl NodeRecord {
    pub(super) fn is_drawn(&self) -> bool {
        self.flags & (flag::HIDDEN | flag::COARSE) == 0
    }
}

/// So many items from the first.
pub(super) fn run(first: u32, count: u32) -> std::ops::Range<usize> {
    first as usize..(first as usize).saturating_add(count as usize)
}

/// Where in records that are sorted by `key` those with one key lie.
pub(super) fn keyed<T, K: Ord>(records: &[T], wanted: K, key: impl Fn(&T) -> K) -> std::ops::Range<usize> {
    let start = records.partition_point(|record| key(record) < wanted);
    start..start + records[start..].partition_point(|record| key(record) == wanted)
}
