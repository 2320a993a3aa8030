//! What the native program and the WebAssembly module both do.

/// A version 2 file's vertex buffer, followed by its index buffer, or the levels of a KTX2 image.
pub fn decoded(file: &[u8]) -> cmf_runtime::Result<Vec<u8>> {
    if file.starts_with(b"\xabKTX") {
        return levels(file);
    }
    let view = cmf_runtime::View::open(file, &Default::default())?;
    let model = view.description();
    let mut buffers = vec![0; (model.vertex_bytes() + model.index_bytes()) as usize];
    let (vertices, indices) = buffers.split_at_mut(model.vertex_bytes() as usize);
    view.decode(vertices, indices).map(|()| buffers)
}

fn levels(file: &[u8]) -> cmf_runtime::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for level in cmf_runtime::GpuImage::open(file, &Default::default())?.levels() {
        let start = bytes.len();
        bytes.resize(start + level.byte_count(), 0);
        level.decode(&mut bytes[start..])?;
    }
    Ok(bytes)
}
