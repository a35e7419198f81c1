package renderer

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/driftaudit/driftaudit/gitsource/internal/job"
)

// quotations match where the YAML libraries quote their input, which may be a Secret's value. The group is kept.
var quotations = []*regexp.Regexp{
	regexp.MustCompile("(!!\\w+) `[^`]*`"),
	regexp.MustCompile(`(unknown anchor|anchor) '[^']*'`),
	regexp.MustCompile(`(invalid map key|(?i:invalid YAML document separator)|unsupported map key of type): .*`),
	regexp.MustCompile(`(cannot unmarshal number) \S*\d\S*`),
}

// withoutContent puts an error on one line, without what it quotes of a file.
func withoutContent(err error) error {
	if err == nil {
		return nil
	}
	failure := job.Fail(err)
	failure.Message = strings.Join(strings.Fields(failure.Message), " ")
	for _, quotation := range quotations {
		failure.Message = quotation.ReplaceAllString(failure.Message, "$1")
	}
	return failure.Err()
}

// describePanic repeats only the runtime's own messages, since a library's may hold a whole object.
func describePanic(cause any) error {
	if fault, ok := cause.(runtime.Error); ok {
		return fmt.Errorf("the renderer crashed: %w", fault)
	}
	return errors.New("the renderer crashed on input that it cannot read")
}
