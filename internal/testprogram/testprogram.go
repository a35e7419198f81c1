// Package testprogram finds and runs the programs that tests need.
package testprogram

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Unavailable skips a test that cannot run here. Under CI=true it fails it.
func Unavailable(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Command prepares a program from PATH. Without it, the test is Unavailable.
func Command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Unavailable(t, program+" is not on PATH")
	}
	return exec.CommandContext(t.Context(), path, args...)
}

// Output runs a command that must succeed, and gives its standard output.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return string(stdout)
}
