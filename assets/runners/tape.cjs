// tape. A result is a test, not an assertion: assertions are mostly unnamed.
const { fileURLToPath } = require("node:url")
const channel = require("./channel.cjs")

/** The test file that is being loaded: the innermost frame at the top level of a module. */
const loadingFile = () => {
  const { prepareStackTrace, stackTraceLimit } = Error
  Object.assign(Error, { prepareStackTrace: (_, frames) => frames, stackTraceLimit: 40 })
  const frames = new Error("trace").stack
  Object.assign(Error, { prepareStackTrace, stackTraceLimit })
  const files = frames.map((frame) => frame.getFileName() ?? "node:").filter((file) => !file.startsWith(__dirname))
  const loader = files.findIndex((file) => file.startsWith("node:internal/modules/"))
  const file = files
    .slice(0, loader < 0 ? undefined : loader)
    .findLast((name) => !name.startsWith("node:") && !name.includes("/node_modules/"))
  return file?.startsWith("file:") ? fileURLToPath(file) : file
}

const explain = ({ name, error, expected, actual }) => {
  const { inspect } = require("node:util")
  return `${name}\nexpected: ${inspect(expected)}\nactual: ${inspect(actual)}\n${error?.stack ?? ""}`
}

module.exports = (results) => {
  let running
  const watch = (test, path, file) => {
    let failed = false
    const fail = (error) => {
      if (!failed) channel.test({ path, status: "fail", file, error })
      failed = true
    }
    test.on("prerun", () => (running = fail))
    test.on("test", (child) => watch(child, [...path, child.name], file))
    test.on("result", (result) => {
      if (typeof result === "object" && !result.ok && !result.todo && !result.skip) fail(explain(result))
    })
    test.once("end", () => {
      // The plan is checked just after this event, and a failure then is reported as well.
      if (!failed) channel.test({ path, status: test._skip || test._todo ? "skip" : "pass", file })
    })
  }
  let finished = false
  channel.seal()
  channel.begin()
  results.on("_push", (test) => {
    const file = loadingFile()
    if (channel.wanted(file)) watch(test, [test.name], file)
    else test._skip = true
  })
  results.once("done", () => {
    finished = true
    channel.end()
  })
  process.on("uncaughtExceptionMonitor", (error) =>
    running === undefined || finished ? channel.brokenFile(undefined, error) : running(error),
  )
}
