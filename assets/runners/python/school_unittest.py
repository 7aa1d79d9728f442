"""Reports what unittest's own runner runs."""
import os
import sys
import traceback

import school_channel as channel

OUTCOMES = {
    "addSuccess": "pass",
    "addFailure": "fail",
    "addError": "fail",
    "addUnexpectedSuccess": "fail",
    "addSkip": "skip",
    "addExpectedFailure": "skip",
}


def file_of(test):
    module = type(test).__module__
    if module == "doctest":
        return test._dt_test.filename
    return None if module.startswith("unittest.") else getattr(sys.modules.get(module), "__file__", None)


def report(test, status, error=None):
    message = "".join(traceback.format_exception(*error)) if isinstance(error, tuple) else None
    test = getattr(test, "test_case", test)
    kind = type(test)
    if kind.__name__ == "_FailedTest":
        name = test._testMethodName.replace(".", "/") + ".py"
        paths = [os.path.join(folder, name) for folder in sys.path]
        channel.send("broken", message, file=next(filter(os.path.exists, paths), name))
    else:
        own = kind.__module__ != "doctest" and hasattr(test, "_testMethodName")
        path = [kind.__name__, test._testMethodName] if own else [test.id()]
        channel.send("test", message, path=path, status=status, file=file_of(test))


def listen(result):
    def after(name, act):
        original = getattr(result, name)
        setattr(result, name, lambda *given: (original(*given), act(*given))[0])

    for name, status in OUTCOMES.items():
        after(name, lambda test, error=None, status=status: report(test, status, error))
    after("addSubTest", lambda test, _, error: error and report(test, "fail", error))
    return result


def narrow(suite):
    if hasattr(suite, "_tests"):
        suite._tests = [test for test in suite._tests if narrow(test)]
        return True
    return channel.wanted(file_of(suite))


def watch(runner, program):
    run, load = runner.run, program.createTests

    def loading(*given, **named):
        if "SCHOOL_RESULTS" not in os.environ:
            return load(*given, **named)
        channel.send("begin")
        load(*given, **named)
        return channel.send("end")

    def reporting(self, suite):
        if not channel.claim():
            return run(self, suite)
        channel.send("begin")
        narrow(suite)
        make = self._makeResult
        self._makeResult = lambda: listen(make())
        self.failfast = False
        result = run(self, suite)
        if not result.shouldStop:
            channel.send("end")
        return result

    runner.run, program.createTests = reporting, loading
