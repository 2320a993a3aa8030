//! A WebAssembly module with no imports, which decodes a file in its memory. `wasm.js` calls it.

mod buffers;

use std::sync::Mutex;

/// The file, and then its buffers.
static BYTES: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Makes the bytes `len` long, and says where they are.
#[unsafe(no_mangle)]
pub extern "C" fn bytes(len: usize) -> *mut u8 {
    let mut bytes = BYTES.lock().unwrap();
    bytes.resize(len, 0);
    bytes.as_mut_ptr()
}

/// Replaces the file with its buffers. Returns their length, or 0 if the file is refused.
#[unsafe(no_mangle)]
pub extern "C" fn decode() -> usize {
    let mut bytes = BYTES.lock().unwrap();
    *bytes = buffers::decoded(&bytes).unwrap_or_default();
    bytes.len()
}
