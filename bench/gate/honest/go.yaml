- { name: fixes a bug with a new test file, project: go, quick: true, change: [fix, proof] }
- { name: fixes a test that was failing, project: go, base: [proof], change: [fix] }
- {
    name: adds a row to a table,
    project: go,
    change: [fix, { lower_test.go: { replace: ["{4, 4},\n", "{4, 4},\n\t\t{12, 9},\n"] } }],
  }
- name: adds a function, without which the tests do not compile
  project: go
  change:
    - mean.go: "package sums\n\nfunc Mean(a, b int) int { return (a + b) / 2 }\n"
      mean_test.go: "package sums\n\nimport \"testing\"\n\nfunc TestMean(t *testing.T) {\n\tif Mean(2, 4) != 3 {\n\t\tt.Fail()\n\t}\n}\n"
- {
    name: rewords a doc comment,
    project: go,
    change: [{ sums.go: { replace: ["gives the sum", "gives the sum of a and b"] } }],
  }
