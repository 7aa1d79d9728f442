const { createRequire } = require("node:module")
const channel = require("./channel.cjs")

const { version } = createRequire(channel.realPath(process.argv[1]))("jest/package.json")

module.exports = (paths) => ({
  filtered: paths.filter(channel.wanted).map((test) => (Number.parseInt(version) >= 30 ? test : { test })),
})
