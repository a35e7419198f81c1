package testcluster

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
)

var shared struct {
	once    sync.Once
	cluster *Cluster
	err     error
}

// Main runs a package's tests and then stops the server of Shared. Call it as os.Exit(testcluster.Main(m)).
func Main(m interface{ Run() int }) int {
	code := m.Run()
	if shared.cluster != nil {
		if err := shared.cluster.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	}
	return code
}

// Shared gives the package's one server, which starts on first use. It needs Main.
func Shared(t testing.TB) *Cluster {
	t.Helper()
	shared.once.Do(func() { shared.cluster, shared.err = Start() })
	require(t, shared.err)
	return shared.cluster
}

// New gives a server that ends with the test.
func New(t testing.TB, flags ...Flag) *Cluster {
	t.Helper()
	cluster, err := Start(flags...)
	require(t, err)
	t.Cleanup(func() {
		if err := cluster.Stop(); err != nil {
			t.Error(err)
		}
	})
	return cluster
}

// require skips a test for want of the programs, except in CI.
func require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNoAssets) && os.Getenv("CI") != "true" {
		t.Skipf("skipped, as it needs a real API server: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
