// Runs the Khronos validator on each GLB named, prints its errors, and fails if there are any.
const fs = require("fs/promises");
const path = require("path");
const validator = require("gltf-validator");

(async () => {
  for (const file of process.argv.slice(2)) {
    const bytesOf = async (name) => new Uint8Array(await fs.readFile(name));
    const externalResourceFunction = (uri) => bytesOf(path.join(path.dirname(file), decodeURIComponent(uri)));
    const { issues } = await validator.validateBytes(await bytesOf(file), { externalResourceFunction });
    if (issues.numErrors > 0) {
      console.error(file, issues.messages.filter((message) => message.severity === 0).slice(0, 5));
      process.exitCode = 1;
    }
  }
})();
