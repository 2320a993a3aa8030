//! What the native program and the WebAssembly module both do.

/// A version 2 file's vertex buffer, followed by its index buffer.
pub fn decoded(file: &[u8]) -> cmf_runtime::Result<Vec<u8>> {
    let view = cmf_runtime::View::open(file, &Default::default())?;
    let model = view.description();
    let mut buffers = vec![0; (model.vertex_bytes() + model.index_bytes()) as usize];
    let (vertices, indices) = buffers.split_at_mut(model.vertex_bytes() as usize);
    view.decode(vertices, indices).map(|()| buffers)
}
