package argoversion

import "testing"

func TestABehaviourReachesEachLineAtItsOwnRelease(t *testing.T) {
	for behaviour, releases := range map[*Behaviour]map[string]bool{
		RespectRestoresUntouched: {"3.2.9": false, "v3.3.12": false, "3.3.13": true, "3.4.4": false, "3.4.5-rc1": true, "3.5": true, "4.0.0": true},
		RespectMergesCustomLists: {"3.1.9": false, "3.2.0": true, "3.2.1": false, "3.5.1": false, "3.6.0": true},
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
		if !behaviour.In(Version{}) {
			t.Errorf("it lacks: %s", behaviour.Text)
		}
	}
	if got, want := (Version{}).Tools(), bundles[len(bundles)-1].Tools; got != want {
		t.Errorf("it bundles %v, want %v", got, want)
	}
}
