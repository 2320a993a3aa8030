//! The space that each node gets in the model: in metres, with +Y up, and about its pivot.
//!
//! A node may take any space, as long as its children and its mesh make up for that. ufbx can do some of this, but
//! by rules that depend on what else a file holds, and a clip from one file must fit the skeleton of another.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use ufbx::{CoordinateAxis, Exporter, Node};

use super::convert::{affine, trs, value};
use crate::model::Trs;

/// From the space of one of the model's nodes into that of the file's node.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Frame {
    origin: DVec3,
    /// A rotation that takes axes to axes, so that a scale stays a scale.
    axes: DMat3,
    /// The metres in one of the file's units. It is negative at the root of a left-handed file.
    unit: f64,
}

/// From +Y up to +Z up.
const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);
/// From looking along -Z to looking along +X.
const CAMERA: DMat3 = DMat3::from_cols(DVec3::Z, DVec3::Y, DVec3::NEG_X);

impl Frame {
    /// The root's, which undoes all of its transform.
    pub(super) fn of_root(file: &ufbx::Scene) -> Self {
        let matrix = affine(&file.root_node.node_to_world).matrix3;
        let unit = file.root_node.local_transform.scale.x.abs().copysign(matrix.determinant());
        let exact = (matrix / unit).transpose().to_cols_array().map(f64::round);
        Self { origin: DVec3::ZERO, axes: DMat3::from_cols_array(&exact), unit }
    }

    /// That of an object with no pivot. An exporter that converts axes or units leaves the objects as they were, and
    /// turns or scales those at the top. If most of those say so, that is undone.
    pub(super) fn of_objects(file: &ufbx::Scene) -> Self {
        let (root, is_blenders) = (Self::of_root(file), file.metadata.exporter == Exporter::BlenderBinary);
        let most = |test: &dyn Fn(&Node) -> Option<bool>| {
            let objects = file.root_node.children.iter().filter(|node| node.camera.is_none() && node.light.is_none());
            objects.filter_map(|node| test(node)).map(|agrees| if agrees { 1 } else { -1 }).sum::<i64>() > 0
        };
        let (stated, first) = (root.unit.abs(), if is_blenders { 1.0 } else { file.settings.original_unit_meters });
        let is_nearer_first = |node: &Node| {
            let unit = trs(&node.local_transform).scale.abs().max_element() * stated;
            Some((unit * unit > stated * first) == (first > stated))
        };
        let has_z_up = |node: &Node| {
            let world = affine(&node.node_to_world).matrix3;
            node.bone.is_none().then(|| world.z_axis.normalize_or_zero().y > world.y_axis.normalize_or_zero().y)
        };
        let was_z_up = is_blenders || file.settings.original_axis_up == CoordinateAxis::PositiveZ;
        let unconverted = if root.unit > 0.0 { root.axes } else { DMat3::IDENTITY };
        Self {
            origin: DVec3::ZERO,
            axes: if was_z_up && most(&has_z_up) { Z_UP } else { unconverted },
            unit: if (1e-6..1e6).contains(&first) && most(&is_nearer_first) { first } else { stated },
        }
    }

    /// A joint keeps its own axes, which are the same however its file was exported.
    pub(super) fn for_joint(self) -> Self {
        Self { axes: DMat3::IDENTITY, ..self }
    }

    /// For a mesh whose nodes have several pivots. It does not mirror.
    pub(super) fn for_shared_mesh(self) -> Self {
        Self { origin: DVec3::ZERO, unit: self.unit.abs(), ..self }
    }

    /// With -Z where the file's cameras look, and no pivot.
    pub(super) fn for_camera(self) -> Self {
        Self { origin: DVec3::ZERO, axes: CAMERA, ..self }
    }

    /// With -Z where the file's lights shine, which is -Y, and no pivot.
    pub(super) fn for_light(self) -> Self {
        Self { origin: DVec3::ZERO, axes: Z_UP.transpose(), ..self }
    }

    /// About the point that stays put when `node` turns.
    pub(super) fn about_pivot(self, node: &Node) -> Self {
        let props = &node.element.props;
        let [turning, scaling, offset] =
            ["RotationPivot", "ScalingPivot", "ScalingOffset"].map(|name| value(props, name, 0.0));
        let scale = value(props, "Lcl Scaling", 1.0);
        // Along an axis that is scaled flat, no near point lands on the pivot.
        let rest =
            DVec3::select(scale.abs().cmpgt(DVec3::splat(0.01)), (turning - offset - scaling) / scale, DVec3::ZERO);
        Self { origin: scaling + rest, ..self }
    }

    /// From the space of the file's node into that of the model's.
    pub(super) fn inverse(&self) -> DAffine3 {
        let matrix = self.axes.transpose() * self.unit;
        DAffine3::from_mat3_translation(matrix, matrix * -self.origin)
    }

    /// What one of the file's transforms becomes between a parent with this frame and a child with `child`.
    pub(super) fn convert(&self, local: Trs, child: &Self) -> Trs {
        let back = self.axes.transpose();
        let origin = local.translation + local.rotation * (local.scale * child.origin);
        // The same rotation about the new axes, which rounds nothing.
        let turned = DQuat::from_vec4((back * local.rotation.xyz()).extend(local.rotation.w));
        Trs {
            translation: back * (origin - self.origin) * self.unit,
            rotation: if self.axes == child.axes { turned } else { turned * DQuat::from_mat3(&(back * child.axes)) },
            scale: child.axes.transpose().abs() * local.scale * (self.unit / child.unit),
        }
    }
}
