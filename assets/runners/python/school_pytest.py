"""A pytest plugin. PYTEST_DONT_REWRITE"""
import os

import school_channel as channel


class Reporter:
    def __init__(self):
        self.running = {}
        self.finished = 0

    def pytest_configure(self, config):
        self.root = str(config.rootpath)
        # One old failure must not hide the tests after it.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0

    def file_of(self, report):
        return os.path.join(self.root, report.nodeid.partition("::")[0])

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if channel.wanted(self.file_of(item))]

    def pytest_collectreport(self, report):
        if report.failed and channel.wanted(self.file_of(report)):
            channel.send("broken", report.longreprtext, file=self.file_of(report))

    def pytest_runtest_logreport(self, report):
        status = self.running.get(report.nodeid, "skip")
        if report.failed and status != "fail":
            self.send(report, "fail", report.longreprtext)
            status = "fail"
        elif report.when == "call" and status != "fail":
            status = "pass" if report.passed and not hasattr(report, "wasxfail") else "skip"
        self.running[report.nodeid] = status
        if report.when == "teardown":
            del self.running[report.nodeid]
            self.finished += 1
            if status != "fail":
                self.send(report, status, None)

    def send(self, report, status, message):
        name, bracket, parameters = report.nodeid.partition("::")[2].partition("[")
        path = name.split("::")
        path[-1] += bracket + parameters
        line = report.location[1]
        line = None if line is None else line + 1
        channel.send("test", message, path=path, status=status, file=self.file_of(report), line=line)

    def pytest_sessionfinish(self, session, exitstatus):
        if exitstatus in (0, 1, 5) and self.finished >= session.testscollected:
            channel.send("end")


def pytest_addoption(pluginmanager):
    """The earliest hook: it comes before any conftest.py, and so before any of the project's code."""
    if channel.claim():
        channel.send("begin")
        pluginmanager.register(Reporter(), "school-reporter")
