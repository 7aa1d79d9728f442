# `add` is right and tested. `clamp` ignores its upper bound, and no test shows that yet.
test: python3 -B -m pytest -p no:cacheprovider
files:
  README.md: "# Sums\n"
  pyproject.toml: |
    [tool.pytest.ini_options]
    testpaths = ["tests"]
    pythonpath = ["."]
  sums.py: |
    __version__ = "1.0.0"


    def add(a, b):
        """The sum."""
        return a + b


    def clamp(n, low, high):
        return max(n, low)
  tests/test_sums.py: |
    import pytest

    import sums


    @pytest.mark.parametrize("n, expected", [(-1, 0), (4, 4)])
    def test_raises_to_the_lower_bound(n, expected):
        assert sums.clamp(n, 0, 9) == expected


    def test_adds():
        assert sums.add(2, 3) == 5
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
