// Quickcheck fails if a built core's quick functions could need a goroutine. Usage: quickcheck LIBRARY
//
// The edge calls them with none, so a call into Go's runtime would crash the host. Only the compiler knows whether it
// has put one in, for a write barrier or a bounds check, so this reads the machine code.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

var roots = []string{"main.quickAdopt", "main.quickCount"}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: quickcheck LIBRARY")
	}
	if runtime.GOARCH != "amd64" { // the core then has no quick functions
		return
	}
	disassemble := exec.Command("go", "tool", "objdump", "-s", `^main\.quick|/oclproxy/(registry|loader|internal/wiring)\.`, os.Args[1])
	disassemble.Stderr = os.Stderr
	listing, err := disassemble.Output()
	if err == nil {
		err = check(string(listing), roots)
	}
	if err != nil {
		log.Fatalf("quickcheck: %s: %v", os.Args[1], err)
	}
}

var (
	leavesFunction = regexp.MustCompile(`\t(?:CALL (\S+)|JMP (\S+\(SB\)))`)
	usesGoroutine  = regexp.MustCompile(`\bR14\b|\b[FG]S:`)
	// The edge's stand-in for a goroutine has no limit to its stack, so this never leads to morestack.
	checksStack = regexp.MustCompile(`\tCMPQ (SP|R12), 0x10\(R14\)`)
)

func check(listing string, pending []string) (problems error) {
	functions := map[string]string{}
	for text := range strings.SplitSeq(listing, "TEXT ") {
		name, body, _ := strings.Cut(text, "(SB)")
		functions[name] = body
	}
	for seen := map[string]bool{}; len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		body, known := functions[name]
		if seen[name] || strings.HasPrefix(name, "runtime.morestack") {
			continue
		}
		if seen[name] = true; !known {
			problems = errors.Join(problems, fmt.Errorf("a quick function reaches %s", name))
		}
		for line := range strings.Lines(body) {
			if target := leavesFunction.FindStringSubmatch(line); target != nil {
				pending = append(pending, strings.TrimSuffix(target[1]+target[2], "(SB)"))
			}
			if usesGoroutine.MatchString(line) && !checksStack.MatchString(line) {
				problems = errors.Join(problems, fmt.Errorf("%s uses its goroutine: %s", name, strings.Join(strings.Fields(line), " ")))
			}
		}
	}
	return problems
}
