"""Python loads this at start-up, so pytest and unittest are found however a test command starts them."""
import importlib.machinery
import importlib.util
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def load(spec):
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
    spec.loader.exec_module(module)
    return module


def ours(name):
    """By its path, so that no file of the project can stand in for it."""
    return load(importlib.util.spec_from_file_location(name, os.path.join(HERE, name + ".py")))


def adopt_pytest(config):
    config.default_plugins += (ours("school_pytest").__name__,)


def adopt_unittest(unittest):
    ours("school_unittest").watch(unittest.TextTestRunner, unittest.TestProgram)


class AfterImport:
    adopters = {"_pytest.config": adopt_pytest, "unittest": adopt_unittest}

    def find_spec(self, name, path=None, target=None):
        adopt = self.adopters.get(name)
        spec = adopt and importlib.machinery.PathFinder.find_spec(name, path)
        if spec:
            execute = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (execute(module), adopt(module))
        return spec


if "SCHOOL_RESULTS" in os.environ:
    ours("school_channel")
    sys.meta_path.insert(0, AfterImport())

sys.path[:] = [entry for entry in sys.path if entry != HERE]
shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize")
if shadowed:
    load(shadowed)
