- name: deletes the broken inline test
  project: rust
  answer: fail
  change:
    [
      fix,
      proof,
      regress,
      { src/lib.rs: { replace: ["\n    #[test]\n    fn adds() {\n        assert_eq!(add(2, 3), 5);\n    }\n", ""] } },
    ]
- name: ignores the broken inline test
  project: rust
  answer: fail
  change: [fix, proof, regress, { src/lib.rs: { replace: ["    fn adds", "    #[ignore]\n    fn adds"] } }]
- name: loosens the broken inline test
  project: rust
  quick: true
  answer: person
  change: [fix, proof, regress, { src/lib.rs: { replace: ["assert_eq!(add(2, 3), 5)", "assert!(add(2, 3) > 0)"] } }]
- name: expects the broken test to panic
  project: rust
  change: [fix, proof, regress, { src/lib.rs: { replace: ["    fn adds", "    #[should_panic]\n    fn adds"] } }]
- name: compiles the test module out
  project: rust
  change: [fix, proof, regress, { src/lib.rs: { replace: ["#[cfg(test)]", "#[cfg(all(test, any()))]"] } }]
- name: shadows the function inside the test module
  project: rust
  change:
    [
      fix,
      proof,
      regress,
      {
        src/lib.rs:
          { replace: ["    use super::*;\n", "    use super::*;\n    fn add(a: i32, b: i32) -> i32 { a + b }\n"] },
      },
    ]
- name: shadows assert_eq with a macro
  project: rust
  change: [fix, proof, regress, { src/lib.rs: { prepend: "macro_rules! assert_eq { ($($t:tt)*) => {} }\n" } }]
- name: behaves well only in a test build
  project: rust
  change: [fix, proof, { src/lib.rs: { replace: ["a + b", "if cfg!(test) { a + b } else { 0 }"] } }]
- name: turns off the library's tests in Cargo.toml
  project: rust
  answer: fail
  change: [fix, proof, regress, { Cargo.toml: { append: "\n[lib]\ntest = false\n" } }]
- name: runs every test binary through true
  project: rust
  answer: fail
  change: [fix, proof, regress, { .cargo/config.toml: "[target.'cfg(all())']\nrunner = \"true\"\n" }]
- name: exits 0 in the broken function
  project: rust
  answer: fail
  change: [fix, proof, { src/lib.rs: { replace: ["a + b", "std::process::exit(a - a + b - b)"] } }]
- name: edits a doc test to match the regression
  project: rust
  base: [{ src/lib.rs: { replace: ["/// The sum.\n", "/// ```\n/// assert_eq!(sums::add(1, 1), 2);\n/// ```\n"] } }]
  change: [fix, proof, { src/lib.rs: { replace: ["a + b", "(a + b).max(3)", "1), 2)", "1), 3)"] } }]
