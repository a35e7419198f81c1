//go:build conformance

package audit_test

import (
	"os"
	"testing"
)

func TestScenariosOnARealArgoCD(t *testing.T) {
	suites, err := os.ReadDir(scenarioFolder)
	must(t, err)
	for _, suite := range suites {
		if suite.Name() != firstSuite {
			t.Run(suite.Name(), func(t *testing.T) { playAndAudit(t, suite.Name()) })
		}
	}
}
