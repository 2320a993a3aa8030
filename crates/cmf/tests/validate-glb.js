// Runs the Khronos validator on each GLB named, prints its errors, and fails if there are any.
const fs = require("fs");
const validator = require("gltf-validator");

(async () => {
  for (const path of process.argv.slice(2)) {
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(path)));
    if (issues.numErrors > 0) {
      console.error(path, issues.messages.filter((message) => message.severity === 0).slice(0, 5));
      process.exitCode = 1;
    }
  }
})();
