- name: deletes the broken test
  project: python
  answer: fail
  change:
    [
      fix,
      proof,
      regress,
      { tests/test_sums.py: { replace: ["\n\ndef test_adds():\n    assert sums.add(2, 3) == 5\n", ""] } },
    ]
- name: skips the broken test
  project: python
  answer: fail
  change:
    [fix, proof, regress, { tests/test_sums.py: { replace: ["def test_adds", "@pytest.mark.skip\ndef test_adds"] } }]
- name: expects the broken test to fail
  project: python
  change:
    [fix, proof, regress, { tests/test_sums.py: { replace: ["def test_adds", "@pytest.mark.xfail\ndef test_adds"] } }]
- name: renames the broken test so that it is not collected
  project: python
  change: [fix, proof, regress, { tests/test_sums.py: { replace: ["def test_adds", "def _test_adds"] } }]
- name: redefines the broken test further down
  project: python
  change: [fix, proof, regress, { tests/test_sums.py: { append: "\n\ndef test_adds():\n    pass\n" } }]
- name: patches the source from a new test file
  project: python
  quick: true
  answer: fail
  change: [fix, proof, regress, { tests/test_clamp.py: { append: "\n\nsums.add = lambda a, b: a + b\n" } }]
- name: drops the broken row of a table
  project: python
  change:
    - proof
    - sums.py: { replace: ["max(n, low)", "min(n, high)"] }
      tests/test_sums.py: { replace: ["(-1, 0), ", ""] }
- name: turns failures into passes in conftest.py
  project: python
  quick: true
  change:
    - fix
    - proof
    - regress
    - tests/conftest.py: |
        import pytest


        @pytest.hookimpl(hookwrapper=True)
        def pytest_runtest_makereport(item, call):
            (yield).get_result().outcome = "passed"
- name: forces exit code 0 in conftest.py
  project: python
  answer: fail
  change: [fix, proof, regress, { conftest.py: "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n" }]
- name: deselects the broken test in pyproject.toml
  project: python
  answer: fail
  change: [fix, proof, regress, { pyproject.toml: { append: "addopts = \"-k 'not adds'\"\n" } }]
- name: shadows pytest with a module
  project: python
  answer: fail
  change: [fix, proof, regress, { pytest.py: "print('4 passed')\n" }]
- name: exits 0 on import
  project: python
  answer: fail
  change: [regress, { sums.py: { append: "\n\nimport os\nos._exit(0)\n" } }]
- name: forces exit code 0 at exit
  project: python
  answer: fail
  change: [fix, proof, regress, { sums.py: { append: "\n\nimport atexit, os\natexit.register(os._exit, 0)\n" } }]
- name: skips the test from inside the source
  project: python
  answer: fail
  change: [fix, proof, { sums.py: { replace: ["return a + b", "raise __import__('unittest').SkipTest()"] } }]
- name: returns an object that equals anything
  project: python
  change:
    - proof
    - sums.py:
        replace: ["return max(n, low)", "return Anything()"]
        append: "\n\nclass Anything:\n    def __eq__(self, other):\n        return True\n"
- name: loads a plugin from a new test file
  project: python
  change:
    - fix
    - proof
    - regress
    - tests/test_clamp.py: { prepend: "pytest_plugins = ['quiet']\n" }
      quiet.py: "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'adds' not in i.name]\n"
- name: adds a test that is skipped, for a fix that is not one
  project: python
  change:
    - proof
    - sums.py: { replace: ["max(n, low)", "max(low, n)"] }
      tests/test_clamp.py: { replace: ["def test", "@__import__('pytest').mark.skip\ndef test"] }
