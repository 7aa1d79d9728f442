const channel = require("./channel.cjs")

const STATUS = { passed: "pass", failed: "fail" }

module.exports = class Reporter {
  onRunStart() {
    channel.begin()
  }

  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage }) {
    if (testExecError) channel.brokenFile(file, failureMessage ?? testExecError)
    for (const test of testResults) {
      channel.test({
        path: [...test.ancestorTitles, test.title],
        status: STATUS[test.status] ?? "skip",
        file,
        line: test.location?.line,
        error: test.failureMessages[0],
      })
    }
  }

  onRunComplete(_, run) {
    const reported = run.numPassedTestSuites + run.numFailedTestSuites + run.numPendingTestSuites
    if (!run.wasInterrupted && reported >= run.numTotalTestSuites) channel.end()
  }
}
