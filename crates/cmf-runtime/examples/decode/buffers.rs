//! What the native program and the WebAssembly module both do.

use cmf_runtime::{GpuImage, Repeat, Result, Scene, View};

/// A model's vertex buffer, followed by its index buffer and a pose from each clip, or the levels of a KTX2 image.
pub fn decoded(file: &[u8]) -> Result<Vec<u8>> {
    const VERSION_AT: usize = 8;
    match file.get(VERSION_AT) {
        _ if file.starts_with(b"\xabKTX") => levels(file),
        Some(3) => scene(file),
        _ => model(file),
    }
}

fn model(file: &[u8]) -> Result<Vec<u8>> {
    let view = View::open(file, &Default::default())?;
    let model = view.description();
    let mut buffers = vec![0; (model.vertex_bytes() + model.index_bytes()) as usize];
    let (vertices, indices) = buffers.split_at_mut(model.vertex_bytes() as usize);
    view.decode(vertices, indices).map(|()| buffers)
}

fn scene(file: &[u8]) -> Result<Vec<u8>> {
    let scene = Scene::open(file, &Default::default())?;
    let mut bytes = vec![0; scene.vertex_bytes() + scene.index_bytes()];
    let (vertices, indices) = bytes.split_at_mut(scene.vertex_bytes());
    scene.decode(vertices, indices)?;
    let mut pose = vec![0.0; scene.pose_len()];
    for clip in scene.clips()? {
        clip.sample(0.37 * clip.duration(), Repeat::Once, &mut pose);
        bytes.extend(pose.iter().flat_map(|value| value.to_le_bytes()));
    }
    Ok(bytes)
}

fn levels(file: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for level in GpuImage::open(file, &Default::default())?.levels() {
        let start = bytes.len();
        bytes.resize(start + level.byte_count(), 0);
        level.decode(&mut bytes[start..])?;
    }
    Ok(bytes)
}
