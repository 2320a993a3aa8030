//! The mesh's fields, made from the table of its attributes. Steps that move, weld or drop corners
//! walk the table, so they carry a new row along as it is.

use std::sync::Arc;

use cmf_runtime::{Conventions, Image, Material};

use super::attribute::{Attribute, Value};
use super::part::Part;
use super::placement::Placement;
use crate::base::side_files::Reach;
use crate::gpu::Semantic;

/// An attribute that a mesh may have besides its positions.
#[derive(Clone, Copy)]
pub(crate) struct Row<T: Value> {
    pub(crate) semantic: Semantic,
    /// What an object that lacks it gets beside others that have it. NaN marks one to be made.
    pub(crate) missing: T,
    /// What a transform does to it, if anything.
    pub(crate) place: Option<fn(&Placement, T) -> T>,
    pub(crate) of: fn(&Mesh) -> Option<&Attribute<T>>,
    pub(crate) of_mut: fn(&mut Mesh) -> &mut Option<Attribute<T>>,
}

/// What a mesh remembers of where it came from, for when it is saved.
#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    /// Those that it has now.
    pub(crate) conventions: Conventions,
    /// Those of them that edits asked for, and that no file brought along.
    pub(crate) asked: Conventions,
    /// Where its images' paths lead, if it was loaded.
    pub(crate) reach: Option<Arc<Reach>>,
}

impl PartialEq for History {
    fn eq(&self, other: &Self) -> bool {
        self.conventions == other.conventions
    }
}

// A macro can only define another with a `$` that it is handed.
macro_rules! table {
    ($d:tt $($(#[$only:meta])* $field:ident: $value:ty = $semantic:ident, $missing:expr, $place:expr;)*) => {
        /// Triangles with their attributes, in named parts.
        ///
        /// A mesh is right-handed with +Y up, its front faces wind counter-clockwise, V points up and
        /// colours are linear, unless [`Edits`](crate::Edits) asked for something else. Corners `3t`,
        /// `3t + 1` and `3t + 2` make triangle `t`.
        ///
        /// A mesh that exists is valid: its indices are in range and its positions are finite. Cloning it
        /// shares its arrays.
        ///
        /// ```
        /// use cmf::{Attribute, Mesh};
        ///
        /// let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
        /// let square = Mesh::new(Attribute::indexed(corners, vec![0, 1, 2, 0, 2, 3])?)?;
        /// assert_eq!(square.triangle_count(), 2);
        /// # Ok::<(), cmf::Error>(())
        /// ```
        #[derive(Debug, Clone, PartialEq)]
        pub struct Mesh {
            pub(crate) positions: Attribute<[f32; 3]>,
            $($(#[$only])* pub(crate) $field: Option<Attribute<$value>>,)*
            pub(crate) parts: Vec<Part>,
            pub(crate) materials: Vec<Material>,
            pub(crate) images: Vec<Arc<Image<'static>>>,
            pub(crate) history: History,
        }

        impl Mesh {
            /// With no other attribute. The caller vouches for the arguments.
            pub(crate) fn bare(positions: Attribute<[f32; 3]>, parts: Vec<Part>, materials: Vec<Material>) -> Self {
                Self { positions, $($(#[$only])* $field: None,)* parts, materials, images: Vec::new(), history: History::default() }
            }
        }

        impl Table {
            $($(#[$only])* pub(crate) const fn $field() -> Row<$value> {
                Row {
                    semantic: Semantic::$semantic,
                    missing: $missing,
                    place: $place,
                    of: |mesh| mesh.$field.as_ref(),
                    of_mut: |mesh| &mut mesh.$field,
                }
            })*
        }

        /// Evaluates the body for each [`Row`], whatever its type: `each_row!(|row| ...)`.
        macro_rules! each_row {
            (|$d row:ident| $d body:expr) => {{
                $($(#[$only])* { let $d row = const { crate::mesh::Table::$field() }; $d body; })*
            }};
        }
        pub(crate) use each_row;
    };
}

/// Has a function for each row, named as its field is.
pub(crate) struct Table;

// In the order of `Semantic::ALL`.
table! { $
    normals: [f32; 3] = Normal, [f32::NAN; 3], Some(Placement::normal);
    tangents: [f32; 4] = Tangent, [f32::NAN; 4], Some(Placement::tangent);
    uvs: [f32; 2] = Uv, [0.0; 2], None;
    second_uvs: [f32; 2] = SecondUv, [0.0; 2], None;
    colors: [f32; 4] = Color, [1.0; 4], None;
    // No step knows this one, so tests can show that each carries it along.
    #[cfg(test)]
    labels: [u32; 7] = Color, [0; 7], None;
}

/// Evaluates the body for the positions and each other attribute that the mesh has. Start with `&`
/// or `&mut`: `each_attribute!(&mut mesh, |semantic, attribute| ...)`.
macro_rules! each_attribute {
    (&mut $mesh:expr, |$semantic:pat_param, $name:ident| $body:expr) => {{
        let mesh: &mut crate::mesh::Mesh = &mut $mesh;
        {
            let ($semantic, $name) = (crate::gpu::Semantic::Position, &mut mesh.positions);
            $body;
        }
        crate::mesh::each_row!(|row| if let ($semantic, Some($name)) = (row.semantic, (row.of_mut)(mesh)) {
            $body;
        });
    }};
    (& $mesh:expr, |$semantic:pat_param, $name:ident| $body:expr) => {{
        let mesh: &crate::mesh::Mesh = &$mesh;
        {
            let ($semantic, $name) = (crate::gpu::Semantic::Position, &mesh.positions);
            $body;
        }
        crate::mesh::each_row!(|row| if let ($semantic, Some($name)) = (row.semantic, (row.of)(mesh)) {
            $body;
        });
    }};
}
pub(crate) use each_attribute;
