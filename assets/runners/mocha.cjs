const channel = require("./channel.cjs")

/** One old failure must not hide the tests after it. */
const neverBail = (suite) => {
  suite.bail(false)
  suite.suites.forEach(neverBail)
}

module.exports = (runner) => {
  const root = runner.suite
  const report = (status) => (test, error) =>
    channel.test({ path: test.titlePath(), status, file: test.file ?? test.parent?.file, error })
  channel.seal()
  channel.begin()
  // Every file has been loaded by now, so the root hooks and globals of those left out still apply.
  root.suites = root.suites.filter((suite) => channel.wanted(suite.file))
  root.tests = root.tests.filter((test) => channel.wanted(test.file))
  neverBail(root)
  runner.on("pass", report("pass"))
  runner.on("fail", report("fail"))
  runner.on("pending", report("skip"))
  runner.once("end", channel.end)
}
