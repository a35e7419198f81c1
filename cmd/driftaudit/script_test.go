package main

import (
	"errors"
	"os/exec"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/driftaudit/driftaudit/internal/recording"
)

// TestScripts runs testdata/script. There, `driftaudit CODE ARGS...` runs the binary and wants that exit code.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", "")
			env.Setenv("DRIFTAUDIT_SNAPSHOT", recorded.Snapshot)
			env.Setenv("DRIFTAUDIT_REPO_MAP", recording.Origin+"="+recorded.Sources)
			env.Setenv("DRIFTAUDIT_KUBE_VERSION", recording.KubeVersion)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"driftaudit": func(script *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, exited := errors.AsType[*exec.ExitError](script.Exec(binary, args[1:]...)); exited {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					script.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
		},
	})
}
