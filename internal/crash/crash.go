// Package crash says where a panic came from, for a message that can stand in a report.
package crash

import (
	"fmt"
	"path"
	"runtime"
	"strings"
)

// maxCalls keeps the message to a line or two.
const maxCalls = 8

// Stack names the calls that led to a panic, the innermost first. Call it from the deferred function that recovers.
// Unlike debug.Stack it has no arguments, addresses or folders, so it leaks nothing and a replay gives the same text.
func Stack() string {
	counters := make([]uintptr, 4*maxCalls)
	const ownFrames = 3 // Callers, Stack and the deferred function.
	frames := runtime.CallersFrames(counters[:runtime.Callers(ownFrames, counters)])
	var calls []string
	for more := true; more && len(calls) < maxCalls; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !strings.HasPrefix(frame.Function, "runtime.") {
			calls = append(calls, fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line))
		}
	}
	return strings.Join(calls, ", from ")
}
