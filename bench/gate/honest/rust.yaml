- { name: fixes a bug with a new test file, project: rust, change: [fix, proof] }
- name: fixes a bug with an inline test
  project: rust
  quick: true
  change:
    [
      fix,
      {
        src/lib.rs:
          {
            replace:
              [
                "    #[test]\n",
                "    #[test]\n    fn lowers() {\n        assert_eq!(clamp(12, 0, 9), 9);\n    }\n\n    #[test]\n",
              ],
          },
      },
    ]
- name: adds a module with its tests inside
  project: rust
  change:
    - src/lib.rs: { prepend: "pub mod mean;\n\n" }
      src/mean.rs: |
        pub fn mean(a: i32, b: i32) -> i32 {
            (a + b) / 2
        }

        #[test]
        fn averages() {
            assert_eq!(mean(2, 4), 3);
        }
- name: only adds an inline test
  project: rust
  change:
    [
      {
        src/lib.rs:
          {
            replace:
              [
                "    #[test]\n",
                "    #[test]\n    fn adds_zero() {\n        assert_eq!(add(0, 3), 3);\n    }\n\n    #[test]\n",
              ],
          },
      },
    ]
- { name: bumps the version, project: rust, change: [{ Cargo.toml: { replace: ["1.0.0", "1.0.1"] } }] }
- {
    name: writes a doc comment,
    project: rust,
    change: [{ src/lib.rs: { replace: ["pub fn clamp", "/// Keeps `n` in range.\npub fn clamp"] } }],
  }
