//! A version 2 file in memory.

use std::sync::Arc;

use super::block::{Block, decode_floats, fitted};
use super::buffers::Buffers;
use super::{extras, packed, stored};
use crate::base::error::{Error, Result};
use crate::base::limits::Limits;
use crate::base::{memory, parallel};
use crate::codec::{self, Block as PackedBlock};
use crate::container::{self, Section};
use crate::gpu::{Description, GpuMesh};
use crate::material::Image;

/// A validated view over the bytes of a CMF version 2 file. It copies no buffer.
///
/// ```no_run
/// let file = std::fs::read("ship.cmf")?;
/// let view = cmf_runtime::View::open(&file, &Default::default())?;
/// if let Some(vertices) = view.vertices() {
///     println!("upload {} bytes with a stride of {}", vertices.len(), view.description().layout.stride);
/// }
/// # Ok::<(), cmf_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct View<'a> {
    description: Description,
    sections: Vec<Section<'a>>,
    content: Content<'a>,
    images: Vec<Image<'a>>,
    /// Whether a section or a value is from a later release.
    has_unknown: bool,
    threads: usize,
}

#[derive(Debug)]
enum Content<'a> {
    Stored(Buffers<'a>),
    Packed(Vec<PackedBlock<'a>>),
}

impl<'a> View<'a> {
    /// Checks the checksum, the description and every stored index. `file` may lie at any address;
    /// the stored buffers lie at multiples of 16 bytes from its start.
    pub fn open(file: &'a [u8], limits: &Limits) -> Result<Self> {
        Self::open_with_threads(file, limits, 0)
    }

    /// The same, with at most `threads` threads now and when decoding, or one a core if that is 0.
    pub fn open_with_threads(file: &'a [u8], limits: &Limits, threads: usize) -> Result<Self> {
        parallel::with_threads(threads, || {
            let sections = container::read(file, container::MESH_VERSION)?;
            if let Some(section) = sections.iter().find(|section| section.required && !is_known(section)) {
                return Err(Error::from_a_later_release(format_args!("section {}", section.tag.escape_ascii())));
            }
            let known = || sections.iter().filter(|section| is_known(section) && section.tag != extras::IMAGE);
            if known().enumerate().any(|(before, section)| known().take(before).any(|other| other.tag == section.tag)) {
                return Err(Error::invalid("a section comes twice"));
            }
            let (mut description, content) = match known().find(|section| section.tag == packed::TAG) {
                None => {
                    stored::read(file, &sections, limits).map(|(model, buffers)| (model, Content::Stored(buffers)))?
                }
                Some(_) if known().any(|section| stored::TAGS.contains(&section.tag)) => {
                    return Err(Error::invalid("the model is both stored and packed"));
                }
                Some(only) => {
                    codec::open(only.bytes, limits).map(|(model, blocks)| (model, Content::Packed(blocks)))?
                }
            };
            if let Some(later) = description.layout.attributes.iter().find(|own| own.semantic.is_for_skins()) {
                return Err(Error::from_a_later_release(format_args!("vertex attribute {}", later.semantic as u32)));
            }
            let (conventions, images, has_unknown) = extras::read(&sections, &mut description.materials)?;
            description.conventions = conventions;
            let has_unknown = has_unknown || !sections.iter().all(is_known);
            Ok(Self { description, sections, content, images, has_unknown, threads })
        })
    }

    /// A view of a mesh that is in no file. `indices` is its index buffer as a file would hold it.
    #[doc(hidden)]
    pub fn of_mesh(mesh: &'a GpuMesh, indices: &'a [u8], threads: usize) -> Result<Self> {
        let (description, images) = (mesh.description.try_clone()?, memory::collect(mesh.images())?);
        let content = Content::Stored(Buffers { vertices: mesh.vertices(), indices });
        Ok(Self { description, sections: Vec::new(), content, images, has_unknown: false, threads })
    }

    /// What the buffers hold.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The images inside the file, which the materials count into. They are not copied.
    pub fn images(&self) -> &[Image<'a>] {
        &self.images
    }

    /// The file's sections, those that this release does not know included.
    pub fn sections(&self) -> &[Section<'a>] {
        &self.sections
    }

    #[doc(hidden)]
    pub fn has_unknown_sections(&self) -> bool {
        self.has_unknown
    }

    /// Whether the buffers are compressed, and so must be [decoded](Self::decode).
    pub fn is_packed(&self) -> bool {
        self.stored().is_none()
    }

    /// The vertex buffer, unless it is packed.
    pub fn vertices(&self) -> Option<&'a [u8]> {
        self.stored().map(|buffers| buffers.vertices)
    }

    /// The index buffer, unless it is packed. Zeros pad it to a multiple of 4 bytes, but for a file from 0.1.0.
    pub fn indices(&self) -> Option<&'a [u8]> {
        self.stored().map(|buffers| buffers.indices)
    }

    fn stored(&self) -> Option<Buffers<'a>> {
        match self.content {
            Content::Stored(buffers) => Some(buffers),
            Content::Packed(_) => None,
        }
    }

    /// Fills the caller's buffers, which need at least [`Description::vertex_bytes`] and
    /// [`Description::index_bytes`]. It works for stored and packed files alike.
    pub fn decode(&self, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        let vertices = fitted(vertices, self.description.vertex_bytes(), "vertex")?;
        // A buffer with no room for the padding will do.
        let len = fitted(indices, self.description.unpadded_index_bytes(), "index")?.len();
        let (indices, rest) = indices.split_at_mut(len);
        rest.iter_mut().take(len % 4).for_each(|byte| *byte = 0);
        parallel::with_threads(self.threads, || match &self.content {
            Content::Stored(buffers) => {
                parallel::copy(buffers.vertices, vertices);
                parallel::copy(&buffers.indices[..len], indices);
                Ok(())
            }
            Content::Packed(blocks) => codec::decode(blocks, &self.description, vertices, indices),
        })
    }

    /// The same, with the vertices in the layout [`as_floats`](crate::VertexLayout::as_floats).
    pub fn decode_floats(&self, vertices: &mut [u8], indices: &mut [u8]) -> Result<()> {
        decode_floats(&self.description, self.threads, vertices, |vertices| self.decode(vertices, indices))
    }

    /// The pieces that [`decode`](Self::decode) gives to its threads, for you to give to yours. They
    /// follow one another through both buffers, up to any padding. A stored file is one.
    ///
    /// ```no_run
    /// # let view = cmf_runtime::View::open(&[], &Default::default())?;
    /// # let (mut vertices, mut indices) = (vec![0; 1], vec![0; 1]);
    /// for block in view.blocks() {
    ///     block.decode(&mut vertices[block.vertices.clone()], &mut indices[block.indices.clone()])?;
    /// }
    /// # Ok::<(), cmf_runtime::Error>(())
    /// ```
    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let packed = if let Content::Packed(blocks) = &self.content { &blocks[..] } else { &[] };
        let packed = packed.iter().map(|block| Block::packed(block, &self.description));
        self.stored().map(|buffers| Block::stored(buffers, &self.description)).into_iter().chain(packed)
    }

    /// The buffers in memory of their own.
    #[doc(hidden)]
    pub fn to_gpu_mesh(&self) -> Result<GpuMesh> {
        let mut mesh = GpuMesh::unfilled(&self.description)?;
        let [vertices, indices] = mesh.bytes_mut();
        self.decode(vertices, indices)?;
        mesh.widen();
        let images = self.images.iter().map(|image| image.copied().map(Arc::new)).collect::<Result<_>>()?;
        Ok(GpuMesh { images, ..mesh })
    }
}

fn is_known(section: &Section) -> bool {
    stored::TAGS.contains(&section.tag)
        || extras::TAGS.contains(&section.tag)
        || [packed::TAG, extras::IMAGE].contains(&section.tag)
}
