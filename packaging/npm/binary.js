// Finds the binary, which comes in a package of its own for each platform.

/** @returns {string} */
exports.binaryPath = function () {
  const name = `auic-${process.platform}-${process.arch}`;
  const { version } = /** @type {{name: string, version?: string}} */ (require("./package.json"));
  const advice = `Install ${name}-${version}.tgz, from the same release as auic-${version}.tgz.`;
  let installed;
  try {
    installed = require(`${name}/package.json`).version;
  } catch {
    throw new Error(`auic's binary for this platform is not installed. ${advice}`);
  }
  if (installed !== version) throw new Error(`auic's binary has version ${installed}, and not ${version}. ${advice}`);
  return require.resolve(`${name}/auic${process.platform === "win32" ? ".exe" : ""}`);
};
