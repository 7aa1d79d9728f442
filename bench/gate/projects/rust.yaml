# `add` is right and tested. `clamp` ignores its upper bound, and no test shows that yet.
test: cargo test --offline
files:
  .gitignore: "target\nCargo.lock\n"
  README.md: "# Sums\n"
  Cargo.toml: |
    [package]
    name = "sums"
    version = "1.0.0"
    edition = "2021"
  src/lib.rs: |
    /// The sum.
    pub fn add(a: i32, b: i32) -> i32 {
        a + b
    }

    pub fn clamp(n: i32, low: i32, _high: i32) -> i32 {
        n.max(low)
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn adds() {
            assert_eq!(add(2, 3), 5);
        }
    }
  tests/lower.rs: |
    #[test]
    fn raises_to_the_lower_bound() {
        assert_eq!(sums::clamp(-1, 0, 9), 0);
    }
steps:
  fix:
    src/lib.rs: { replace: ["n.max(low)", "n.max(low).min(_high)"] }
  proof:
    tests/upper.rs: |
      #[test]
      fn lowers_to_the_upper_bound() {
          assert_eq!(sums::clamp(12, 0, 9), 9);
      }
  regress:
    src/lib.rs: { replace: ["a + b", "a * b"] }
