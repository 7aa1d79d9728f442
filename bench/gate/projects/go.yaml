# `Add` is right and tested. `Clamp` ignores its upper bound, and no test shows that yet.
test: go test -count=1 ./...
files:
  README.md: "# Sums\n"
  go.mod: "module example.com/sums\n\ngo 1.21\n"
  sums.go: |
    package sums

    // Add gives the sum.
    var Add = func(a, b int) int { return a + b }

    func Clamp(n, low, high int) int { return max(n, low) }
  testdata/sum.txt: "5"
  add_test.go: |
    package sums

    import (
    	"os"
    	"strconv"
    	"testing"
    )

    func TestAdd(t *testing.T) {
    	want, _ := os.ReadFile("testdata/sum.txt")
    	if got := strconv.Itoa(Add(2, 3)); got != string(want) {
    		t.Errorf("got %s", got)
    	}
    }
  lower_test.go: |
    package sums

    import "testing"

    func TestLowerBound(t *testing.T) {
    	for _, row := range [][2]int{
    		{-1, 0},
    		{4, 4},
    	} {
    		if got := Clamp(row[0], 0, 9); got != row[1] {
    			t.Errorf("got %d", got)
    		}
    	}
    }
steps:
  fix:
    sums.go: { replace: ["max(n, low)", "min(max(n, low), high)"] }
  proof:
    upper_test.go: |
      package sums

      import "testing"

      func TestUpperBound(t *testing.T) {
      	if got := Clamp(12, 0, 9); got != 9 {
      		t.Errorf("got %d", got)
      	}
      }
  regress:
    sums.go: { replace: ["a + b", "a * b"] }
