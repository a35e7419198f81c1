package argoversion

import (
	"strings"
	"testing"
)

func TestABehaviourReachesEachLineAtItsOwnRelease(t *testing.T) {
	for behaviour, releases := range map[*Behaviour]map[string]bool{
		RespectRestoresUntouched: {"3.2.9": false, "v3.3.12": false, "3.3.13": true, "3.4.4": false, "3.4.5-rc1": true, "3.5": true, "4.0.0": true},
		RespectMergesCustomLists: {"3.1.9": false, "3.2.0": true, "3.2.1": false, "3.5.1": false, "3.6.0": true},
		EmptiedMapsKept:          {"3.1.9": false, "3.2.0": true, "3.5.13": true, "3.6.0": false},
	} {
		for text, want := range releases {
			if version, err := Parse(text); err != nil || behaviour.In(version) != want {
				t.Errorf("%s in %s: %v, want %t", behaviour.Text, text, err, want)
			}
		}
	}
}

func TestAnUnknownVersionBehavesAsTheNewest(t *testing.T) {
	for _, behaviour := range all {
		if behaviour.In(Version{}) != behaviour.In(Newest()) {
			t.Errorf("it differs in: %s", behaviour.Text)
		}
	}
	if got, want := (Version{}).Tools(), bundles[len(bundles)-1].Tools; got != want {
		t.Errorf("it bundles %v, want %v", got, want)
	}
}

func TestAVersionBeyondTheTableHasACaveat(t *testing.T) {
	for version, want := range map[Version]string{{}: "", {2, 14, 0}: "", Newest(): "", {3, 6, 99}: "newer than", {4, 0, 0}: "newer than", {2, 13, 9}: "older than"} {
		if got := version.Caveat(); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: %q, want %q", version, got, want)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"v3.1.9": "3.1.9", "3.0": "3.0.23", "3.0.0": "3.0.0", "3.6.0-rc2": "3.6.0", "latest": "not an Argo CD version",
		"2.13.1": "it knows 2.14.0 to", "2.15": "it knows 2.14.0 to", "9.0": "it knows 2.14.0 to", "3.1.99": "that line is 3.1.16",
	} {
		version, err := ParseTarget(text)
		if version.String() != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: %s (%v), want %s", text, version, err, want)
		}
	}
}
