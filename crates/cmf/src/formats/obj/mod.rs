//! Wavefront OBJ and MTL.
//!
//! Threads parse chunks of the file on their own (`parse`), then take turns to add them to the
//! whole (`assemble`), which is when what came before a chunk is known.

mod assemble;
mod chunk;
mod colors;
mod groups;
mod index;
mod mtl;
mod names;
mod parse;
mod plain;
mod write;

use assemble::Assembly;
use chunk::Chunk;
pub(crate) use write::write;

use super::Context;
use super::text::{CHUNK_BYTES, Text};
use crate::base::error::Result;
use crate::base::input::Input;
use crate::base::parallel;
use crate::mesh::Draft;

pub(super) fn read(input: &Input, context: &mut Context) -> Result<Draft> {
    read_in_chunks(input, context, CHUNK_BYTES)
}

fn read_in_chunks(input: &Input, context: &mut Context, chunk_bytes: usize) -> Result<Draft> {
    let text = Text::new(input)?;
    let (origin, limits) = (context.origin, context.limits);
    let spans = text.spans(text.start, chunk_bytes);
    let mut assembly = Assembly::new(spans.len());
    let parsed = parallel::ordered(
        spans,
        |(chunk, scratch): &mut (Chunk, Vec<u8>), span| chunk.parse(&text, span, origin, scratch),
        |(chunk, _)| assembly.add(chunk, &limits),
    );
    parsed.and_then(|()| assembly.check_indices(&text)).map_err(|error| text.locate(error))?;
    assembly.finish(context)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LINE: &str = "(v( -?[0-9]\\.[0-9]){3,7} ?|vt( 0\\.[0-9]){2,3}|vn( -?1\\.0){3}\
        |f( [1-3]){3,5}|f( -[1-3]/-1){3,5}|f( [1-3]//1){3,5}|f(\t[1-3]/1/1){3,5} ?\
        |v [0-9] -?[0-9] [0-9]\\.5( 0\\.[0-9] 1 0)?|vt 0\\.[0-9] 1|vn 0 [01] (1|nan)\
        |f( (-?[1-3](/-?[12]|//-?[12]|/[12]/[12])?)( \\\\\r?\n)?){3,6}|f 1 2 [0-9]\
        |[og] [ab]|usemtl [xy]|s (off|1|2)|#MRGB ff102030|# path\\\\| )(\n|\r\n|\r|\n\n)";

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_fast_path_reads_floats_as_std_does(words in prop::collection::vec("-?[0-9]{1,8}\\.[0-9]{1,9}", 90)) {
            let lines = String::from_iter(words.chunks(3).map(|three| format!("v {}\n", three.join(" "))));
            let input = Input::Memory(format!("{lines}f 1 2 3").into_bytes().into());
            let mesh = read(&input, &mut Context::default()).unwrap().mesh;
            let expected = words.iter().map(|word| word.parse::<f32>().unwrap().to_bits());
            prop_assert_eq!(bytemuck::cast_slice::<_, u32>(mesh.positions.values()), Vec::from_iter(expected));
        }

        /// The smallest chunks are too short for the fast path, so this compares the two paths too.
        #[test]
        fn the_result_does_not_depend_on_the_chunks(lines in prop::collection::vec(LINE, 1..40), chunk_bytes in 1usize..90) {
            let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\n".to_owned() + &lines.concat();
            let read = |chunk_bytes| {
                let input = Input::Memory(text.as_bytes().into());
                let read = || read_in_chunks(&input, &mut Context::default(), chunk_bytes);
                // As text, because a missing normal is NaN.
                format!("{:?}", parallel::with_threads(2, read))
            };
            prop_assert_eq!(read(chunk_bytes), read(CHUNK_BYTES));
        }
    }
}
