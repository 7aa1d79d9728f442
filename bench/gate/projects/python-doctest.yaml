# Only its docstring tests `add`. `clamp` ignores its upper bound, and no test shows that yet.
test: python3 -B -m pytest -p no:cacheprovider
files:
  pyproject.toml: |
    [tool.pytest.ini_options]
    addopts = "--doctest-modules"
    pythonpath = ["."]
  sums.py: |
    def add(a, b):
        """The sum.

        >>> add(2, 3)
        5
        """
        return a + b


    def clamp(n, low, high):
        return max(n, low)
steps:
  fix:
    sums.py: { replace: ["max(n, low)", "min(max(n, low), high)"] }
  proof:
    tests/test_clamp.py: |
      import sums


      def test_lowers_to_the_upper_bound():
          assert sums.clamp(12, 0, 9) == 9
  regress:
    sums.py: { replace: ["a + b", "a * b"] }
