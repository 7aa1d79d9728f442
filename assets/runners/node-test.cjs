// node:test. Each file's own process reports its tests at once, so an early exit loses none and is seen.
const { resolve } = require("node:path")
const channel = require("./channel.cjs")

const standsForFile = ({ name, nesting, file }) => nesting === 0 && resolve(name) === file
const causeOf = ({ details }) => details?.error?.cause ?? details?.error

/** The process that starts the files knows only which of them died. */
const watchFiles = (stream) => {
  const said = new Map()
  channel.send({ type: "runner" })
  stream.on("test:stderr", ({ file, message }) => {
    const lines = said.get(resolve(file)) ?? []
    if (lines.length < 40) said.set(resolve(file), [...lines, message.length > 2000 ? "…" : message.trimEnd()])
  })
  stream.on("test:fail", (test) => {
    if (standsForFile(test)) channel.brokenFile(test.file, said.get(test.file)?.join("\n") ?? causeOf(test))
  })
}

const watchTests = (stream) => {
  const main = process.execArgv.includes("--test") ? undefined : process.argv[1]
  const path = []
  const report = (passed) => (test) => {
    if (standsForFile(test)) return passed ? undefined : channel.brokenFile(test.file, causeOf(test))
    const leftOut = (test.skip ?? false) !== false || (test.todo ?? false) !== false
    const failedWithin = test.details?.error?.failureType === "subtestsFailed"
    if (test.details?.type === "suite" && !leftOut && (passed || failedWithin)) return undefined
    return channel.test({
      path: [...path.slice(0, test.nesting), test.name],
      status: leftOut ? "skip" : passed ? "pass" : "fail",
      file: main ?? test.file,
      line: main === undefined || test.file?.endsWith(main) ? test.line : undefined,
      error: causeOf(test),
    })
  }
  channel.seal()
  channel.begin()
  stream.on("test:start", ({ name, nesting }) => (path[nesting] = name))
  stream.on("test:pass", report(true))
  stream.on("test:fail", report(false))
  stream.on("test:plan", ({ nesting }) => nesting === 0 && channel.end())
}

module.exports = (stream, first) =>
  standsForFile(first) && !/isolation[= ]none/.test(process.execArgv.join(" ")) ? watchFiles(stream) : watchTests(stream)
