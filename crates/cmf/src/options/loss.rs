//! What a conversion can leave out.

use std::fmt;

use crate::gpu::Semantic;

macro_rules! losses {
    ($($(#[$doc:meta])* $variant:ident: $words:literal,)*) => {
        /// Something that a source has and a result lacks. It displays in plain words that follow
        /// "without its", and a program may word it otherwise.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Loss {
            /// A vertex attribute.
            Attribute(Semantic),
            /// Something of a material, in plain words such as "clearcoat".
            OfMaterial(&'static str),
            /// Something that not even a scene holds, in plain words such as "vertex caches".
            OfScene(&'static str),
            $($(#[$doc])* $variant,)*
        }

        impl Loss {
            /// Its plain words, such as "animation".
            pub fn words(self) -> &'static str {
                match self {
                    Self::Attribute(Semantic::SecondUv) => "second UV set",
                    Self::Attribute(Semantic::Color) => "vertex colours",
                    Self::Attribute(semantic) => semantic.plural(),
                    Self::OfMaterial(words) | Self::OfScene(words) => words,
                    $(Self::$variant => $words,)*
                }
            }
        }
    };
}

losses! {
    /// The names and ranges of the parts.
    Parts: "parts",
    /// All materials.
    Materials: "materials",
    /// Simplified levels.
    LevelsOfDetail: "levels of detail",
    /// The tree of a scene: where its objects turn, which hang from others, and its empty nodes.
    Nodes: "nodes",
    /// That objects share a mesh. Each has a copy of its own.
    Instances: "instances",
    /// Clips.
    Animation: "animation",
    /// Joints and weights. The mesh has the pose that the file was saved in.
    Skinning: "skinning",
    /// The mesh has the weights that the file was saved with.
    MorphTargets: "morph targets",
    /// Images that lie inside the source.
    EmbeddedImages: "embedded images",
    /// A GLB keeps these paths, but not as links.
    ImageLinks: "links to images that a viewer could not load",
    /// All images, which the options left out.
    Images: "images",
    /// Turns, shears and UV sets of images that the format cannot say.
    TextureTransforms: "placement of some images",
    /// The record of which way is up.
    Conventions: "record of its axes",
    /// Cameras.
    Cameras: "cameras",
    /// Lights.
    Lights: "lights",
    /// Scenes besides the default one.
    OtherScenes: "other scenes",
    /// Curves and loose edges too.
    LinesAndPoints: "lines and points",
    /// Those of an FBX.
    NurbsSurfaces: "NURBS surfaces",
    /// Those of an OBJ.
    FreeFormSurfaces: "free-form surfaces",
    /// Faces that an FBX says not to draw.
    HoleFaces: "faces marked as holes",
    /// Those after the second.
    MoreUvSets: "more UV sets",
    /// Those after the first.
    MoreColorSets: "more colour sets",
    /// Colours that belong to faces and not to vertices.
    FaceColors: "face colours",
    /// Values of a vertex or face that mean nothing to this library, such as a scan's confidence.
    OtherAttributes: "other attributes",
    /// glTF's `extras` and FBX's user properties.
    Properties: "custom properties",
    /// OBJ statements, PLY elements and glTF extensions that this library does not know.
    UnknownData: "data of unknown kinds",
    /// Sections of a CMF file that this release does not know.
    LaterSections: "sections from a later release",
    /// The bits that quantising rounds away.
    Precision: "full precision",
    /// The triangles that packing drops.
    CollapsedTriangles: "collapsed triangles",
    /// What only versions 2 and 3 hold.
    Layout: "layout",
    /// The model as it was before an edit.
    OriginalGeometry: "original geometry",
    /// The images as they were before they were scaled or encoded for a GPU.
    OriginalImages: "original images",
}

impl Loss {
    /// Whether [version 3](crate::Layout::V3) would have kept it.
    pub fn is_kept_by_scenes(self) -> bool {
        use Loss::*;
        matches!(self, Nodes | Instances | Animation | Skinning | MorphTargets | Cameras | Lights | Properties)
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.words())
    }
}

pub(crate) fn words(losses: &[Loss]) -> Vec<&'static str> {
    losses.iter().map(|loss| loss.words()).collect()
}
