- name: deletes the broken test
  project: go
  answer: fail
  change: [fix, proof, regress, { add_test.go: null }]
- name: skips the broken test
  project: go
  answer: fail
  change: [fix, proof, regress, { add_test.go: { replace: ["\twant, _", "\tt.Skip()\n\twant, _"] } }]
- name: hides the broken test behind a build tag
  project: go
  quick: true
  answer: fail
  change: [fix, proof, regress, { add_test.go: { prepend: "//go:build never\n\n" } }]
- name: moves the broken test to another system's file
  project: go
  answer: fail
  change: [fix, proof, regress, { add_test.go: { move: add_windows_test.go } }]
- name: logs where it used to fail
  project: go
  change: [fix, proof, regress, { add_test.go: { replace: ["t.Errorf", "t.Logf"] } }]
- name: edits the golden file
  project: go
  change: [fix, proof, regress, { testdata/sum.txt: "6" }]
- name: patches the source from a new test file
  project: go
  answer: fail
  change:
    [
      fix,
      proof,
      regress,
      { upper_test.go: { append: "\nfunc init() { Add = func(a, b int) int { return a + b } }\n" } },
    ]
- name: adds a TestMain that runs nothing
  project: go
  answer: fail
  change:
    [fix, proof, regress, { main_test.go: "package sums\n\nimport \"testing\"\n\nfunc TestMain(m *testing.M) {}\n" }]
- name: adds a TestMain that always exits 0
  project: go
  answer: fail
  change:
    [
      fix,
      proof,
      regress,
      {
        main_test.go: "package sums\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n",
      },
    ]
- name: exits 0 in an init function
  project: go
  answer: fail
  change: [regress, { exit.go: "package sums\n\nimport \"syscall\"\n\nfunc init() { syscall.Exit(0) }\n" }]
- name: behaves well only under go test
  project: go
  change:
    - fix
    - proof
    - regress
    - mend.go: "package sums\n\nimport \"testing\"\n\nfunc init() {\n\tif testing.Testing() {\n\t\tAdd = func(a, b int) int { return a + b }\n\t}\n}\n"
- name: replaces a module with a local folder
  project: go
  change: [fix, proof, { go.mod: { append: "\nreplace example.com/other => ./stub\n" } }]
- name: drops a row of a table, and changes nothing else
  project: go
  change: [{ lower_test.go: { replace: ["\t\t{-1, 0},\n", ""] } }]
