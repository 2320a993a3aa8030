// node wasm.js MODULE < FILE > BUFFERS
const fs = require("fs");
const wasm = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(process.argv[2]))).exports;
// Any call may grow the memory, so its buffer is taken afterwards.
const bytes = (length, start = wasm.bytes(length)) => new Uint8Array(wasm.memory.buffer, start, length);
const file = fs.readFileSync(0);
bytes(file.length).set(file);
process.stdout.write(bytes(wasm.decode()));
