package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const samples = `package main

var numbers []int
var pointer *int
var function = func() {}

//go:noinline
func adds(i int) int { return i + len(numbers) }

//go:noinline
func calls(i int) int { return adds(i) + 1 }

//go:noinline
func indexes(i int) int { return numbers[i] }

//go:noinline
func callsIndexes(i int) int { return indexes(i) + 1 }

//go:noinline
func writesPointer(p *int) { pointer = p }

//go:noinline
func callsValue() { function() }

func main() { writesPointer(new(int)); callsValue(); println(calls(1), callsIndexes(1), pointer) }
`

func TestFindsWhatTheCompilerAdds(t *testing.T) {
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "samples.go"), []byte(samples), 0o644); err != nil {
		t.Fatal(err)
	}
	build := exec.Command("sh", "-c", `go build samples.go && go tool objdump -s '^main\.' samples`)
	build.Dir = folder
	listing, err := build.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	if err := check(string(listing), []string{"main.calls"}); err != nil {
		t.Error(err)
	}
	for root, want := range map[string]string{
		"main.callsIndexes": "runtime.panic", "main.writesPointer": "runtime.gcWriteBarrier", "main.callsValue": "reaches", "main.absent": "main.absent",
	} {
		if err := check(string(listing), []string{root}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a mention of %q", root, err, want)
		}
	}
}
