//! BOB's `.h`: interleaved corners as an array in C89.

use super::shared::blocks::{push_float, write_lines};
use super::shared::corners::interleaved;
use super::shared::signature::SIGNATURE;
use crate::base::error::Result;
use crate::base::output::Sink;
use crate::mesh::Mesh;

/// `name` has been checked to be a C name.
pub(crate) fn write(mesh: &Mesh, name: &str, sink: &mut Sink) -> Result<()> {
    let triangles = mesh.triangle_count();
    let opening =
        format!("/* {SIGNATURE}. {triangles} triangles; a corner is px py pz u nx ny nz v. */\nfloat {name}[] = {{\n");
    sink.put(opening.as_bytes())?;
    write_lines(sink, 0..mesh.corner_count(), |corner, text| {
        for (index, value) in interleaved(mesh, corner).into_iter().enumerate() {
            text.push(if index == 0 { b'\t' } else { b' ' });
            push_float(text, value);
            text.extend_from_slice(b"f,");
        }
        text.push(b'\n');
    })?;
    sink.put(b"};\n")
}
