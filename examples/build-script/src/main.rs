//! A program with its model built in. `build.rs` does the converting.

const KNOT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/knot.cmf"));

fn main() -> cmf::Result<()> {
    let view = cmf::View::open(KNOT, &Default::default())?;
    let model = view.description();
    // A game would pass its mapped GPU buffers instead.
    let (mut vertices, mut indices) = (vec![0; model.vertex_bytes() as usize], vec![0; model.index_bytes() as usize]);
    view.decode(&mut vertices, &mut indices)?;
    println!("{} triangles in {} parts, from {} bytes", model.triangle_count(), model.parts.len(), KNOT.len());
    Ok(())
}
