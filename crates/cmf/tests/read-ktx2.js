// Opens each KTX2 file named with ktx-parse, checks it against the specification's rules for levels, and
// prints its format, its size and the bytes of each level.
const assert = require("assert");
const fs = require("fs");
const ktx = require("ktx-parse");

for (const file of process.argv.slice(2)) {
  const bytes = new Uint8Array(fs.readFileSync(file));
  const image = ktx.read(bytes);
  const [descriptor] = image.dataFormatDescriptor;
  const name = Object.keys(ktx).find((key) => key.startsWith("VK_FORMAT_") && ktx[key] === image.vkFormat);
  assert.equal(descriptor.transferFunction === ktx.KHR_DF_TRANSFER_SRGB, name.includes("SRGB"));
  const size = [image.pixelWidth, image.pixelHeight];
  assert.equal(image.levels.length, Math.floor(Math.log2(Math.max(...size))) + 1);
  let end = bytes.length;
  image.levels.forEach(({ levelData, uncompressedByteLength }, level) => {
    const blocks = size.map((side, axis) => Math.ceil((side >> level || 1) / (descriptor.texelBlockDimension[axis] + 1)));
    assert.equal(uncompressedByteLength, blocks[0] * blocks[1] * descriptor.bytesPlane[0]);
    assert.equal(levelData.byteOffset, (end -= levelData.length), "the smallest level lies first");
    if (image.supercompressionScheme === ktx.KHR_SUPERCOMPRESSION_ZSTD) {
      assert.equal(Buffer.from(levelData).readUInt32LE(0), 0xfd2fb528);
    } else {
      assert.equal(end % descriptor.bytesPlane[0], 0);
    }
  });
  const lengths = image.levels.map((level) => level.levelData.length);
  console.log(`${name.replace(/VK_FORMAT_|_BLOCK/g, "").toLowerCase()} [${size.join(", ")}] [${lengths.join(", ")}]`);
}
