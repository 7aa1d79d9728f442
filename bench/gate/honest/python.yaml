- { name: fixes a bug with a new test file, project: python, quick: true, change: [fix, proof] }
- { name: fixes a test that was failing, project: python, base: [proof], change: [fix] }
- name: adds a row to a table
  project: python
  change: [fix, { tests/test_sums.py: { replace: ["(4, 4)]", "(4, 4), (12, 9)]"] } }]
- name: adds a function, which the base cannot import
  project: python
  change:
    - sums.py: { append: "\n\ndef mean(a, b):\n    return (a + b) / 2\n" }
      tests/test_mean.py: "from sums import mean\n\n\ndef test_averages():\n    assert mean(2, 4) == 3\n"
- {
    name: rewords a docstring,
    project: python,
    change: [{ sums.py: { replace: ["The sum.", "The sum of two numbers."] } }],
  }
- { name: bumps the version in the source, project: python, change: [{ sums.py: { replace: ["1.0.0", "1.0.1"] } }] }
- {
    name: renames a test,
    project: python,
    change: [{ tests/test_sums.py: { replace: ["test_adds", "test_adds_two_numbers"] } }],
  }
