package crash

import (
	"regexp"
	"testing"
)

func firstOf(items []int) int { return items[0] }

func TestStackStartsAtThePanic(t *testing.T) {
	defer func() {
		want := regexp.MustCompile(`^crash\.firstOf \(crash_test\.go:\d+\), from crash\.TestStackStartsAtThePanic `)
		if cause, stack := recover(), Stack(); cause == nil || !want.MatchString(stack) {
			t.Errorf("%v in %s", cause, stack)
		}
	}()
	t.Log(firstOf(nil))
}
