package report_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

const (
	markup      = `=1+1 </noscript><script>window.ran=1</script><img src=x> "q" & ]]> | [a](b) _x0041_`
	awkwardText = markup + "\n# next\x1b[31m\u202e\x00"
	// shownText is awkwardText where line breaks can stay.
	shownText = markup + "\n" + `# next\x1b[31m\u202e\x00`
)

// awkward is the story with awkwardText at the start of every name and value.
func awkward(t testing.TB) *result.Result {
	t.Helper()
	first, second, waivers := sample.Story()
	for _, value := range []any{first, second, &waivers} {
		prefixTexts(reflect.ValueOf(value))
	}
	return review(t, second, review(t, first, nil, waivers...), waivers...)
}

func prefixTexts(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		text, _ := json.Marshal(awkwardText)
		v.SetBytes(text)
	case v.Type() == reflect.TypeFor[string]() || v.Type() == reflect.TypeFor[result.ApplicationID]():
		if v.String() != "" && !strings.HasPrefix(v.String(), awkwardText) {
			v.SetString(awkwardText + v.String())
		}
	case kind == reflect.Pointer && !v.IsNil():
		copied := reflect.New(v.Type().Elem())
		if copied.Elem().Set(v.Elem()); v.CanSet() {
			v.Set(copied) // Samples share what they point at.
		}
		prefixTexts(v.Elem())
	case kind == reflect.Slice:
		for i := range v.Len() {
			prefixTexts(v.Index(i))
		}
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				prefixTexts(value)
			}
		}
	}
}

// The page and the workbook have tests of their own.
func TestTextStaysText(t *testing.T) {
	res := awkward(t)
	equal(t, "JSON", stored(t, res).Findings[0].Summary, res.Findings[0].Summary)

	isControl := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || r == '\u202e') }
	for name, text := range map[string]string{
		"terminal": summary(t, res, report.SummaryOptions{}), "Markdown": string(encode(t, res, report.Markdown)),
	} {
		if strings.ContainsFunc(text, isControl) || strings.Contains(text, "\n# next") || !strings.Contains(text, "=1+1") {
			t.Errorf("%s:\n%s", name, text)
		}
	}
	for line := range strings.Lines(string(encode(t, res, report.Markdown))) {
		cells := strings.Count(line, "|") - strings.Count(line, `\|`) - 1
		if strings.Contains(line, "<") || strings.Contains(line, "[a](b)") || (cells != -1 && cells != 5) {
			t.Errorf("Markdown has markup in: %s", line)
		}
	}

	var failures []string
	for _, c := range readJUnit(t, res).Cases {
		failures = append(failures, c.Failure)
	}
	equal(t, "JUnit", slices.ContainsFunc(failures, func(text string) bool { return strings.HasPrefix(text, shownText) }), true)
	equal(t, "SARIF", strings.Contains(readSARIF(t, res)[res.Findings[0].ID].Message.Text, `<img src=x> "q" & \]\]> | \[a\](b)`), true)

	parser := expfmt.NewTextParser(model.UTF8Validation)
	families := must(parser.TextToMetricFamilies(bytes.NewReader(encode(t, res, report.Metrics))))(t)
	series := families["driftaudit_team_open_findings"].GetMetric()
	equal(t, "metrics", series[len(series)-1].GetLabel()[1].GetValue(), awkwardText+"team-vault")
}
