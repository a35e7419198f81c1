package waiver

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// entry is a waiver as people write it.
type entry struct {
	ID          selector  `json:"id"`
	Check       selector  `json:"check"`
	Application selector  `json:"application"`
	Cluster     selector  `json:"cluster"`
	Resource    *resource `json:"resource"`
	Fields      oneOrMany `json:"fields"`
	Values      oneOrMany `json:"values"`
	Severity    severity  `json:"severity"`
	Reason      string    `json:"reason"`
	Approver    string    `json:"approver"`
	Ticket      string    `json:"ticket"`
	Expires     expiry    `json:"expires"`
}

type resource struct {
	Group     selector `json:"group"`
	Kind      selector `json:"kind"`
	Namespace selector `json:"namespace"`
	Name      selector `json:"name"`
}

func decodeEntry(name string, node *yaml.Node) (result.Waiver, error) {
	placed := func(err error) error { return &textfile.Error{File: name, Line: node.Line, Err: err} }
	if node.Kind != yaml.MappingNode {
		return result.Waiver{}, placed(errors.New("a waiver must be a mapping, with keys such as id and reason"))
	}
	e := entry{Resource: &resource{}}
	if err := textfile.DecodeNode(name, node, &e); err != nil {
		return result.Waiver{}, err
	}
	r := e.Resource
	if r == nil {
		return result.Waiver{}, placed(fmt.Errorf("resource: %w", errEmptySelector))
	}
	w := result.Waiver{
		ID: string(e.ID), Check: string(e.Check), Application: string(e.Application), Cluster: string(e.Cluster),
		Resource: result.ResourcePattern{Group: string(r.Group), Kind: string(r.Kind), Namespace: string(r.Namespace), Name: string(r.Name)},
		Fields:   e.Fields, Values: e.Values, Severity: result.Severity(e.Severity), Expires: time.Time(e.Expires),
		Reason: strings.TrimSpace(e.Reason), Approver: strings.TrimSpace(e.Approver), Ticket: strings.TrimSpace(e.Ticket),
	}
	if err := Validate(w); err != nil {
		return w, placed(err)
	}
	return w, nil
}

var errEmptySelector = errors.New("this value is empty: fill it in, or remove its key to match anything")

// selector refuses an empty value, which would quietly widen the waiver to everything.
type selector string

func (s *selector) UnmarshalJSON(encoded []byte) error {
	var text string
	if err := json.Unmarshal(encoded, &text); err != nil {
		return err
	}
	if *s = selector(strings.TrimSpace(text)); *s == "" {
		return errEmptySelector
	}
	return nil
}

// oneOrMany is one text or a list of them. They are not trimmed: in a path, a space at the end may be part of a key.
type oneOrMany []string

func (o *oneOrMany) UnmarshalJSON(encoded []byte) error {
	if encoded[0] == '"' {
		encoded = fmt.Appendf(nil, "[%s]", encoded)
	}
	var texts []string
	if json.Unmarshal(encoded, &texts) != nil {
		return errors.New("expected a list of texts: put each in quotes")
	}
	*o = append(*o, texts...)
	return nil
}

// severity and expiry may be left empty, as in a draft, so that Validate can name all that is missing at once.
type severity result.Severity

func (s *severity) UnmarshalText(text []byte) error {
	if word := strings.ToLower(strings.TrimSpace(string(text))); word != "" {
		return (*result.Severity)(s).UnmarshalText([]byte(word))
	}
	return nil
}

type expiry time.Time

func (e *expiry) UnmarshalText(text []byte) (err error) {
	if date := strings.TrimSpace(string(text)); date != "" {
		*(*time.Time)(e), err = parseExpiry(date)
	}
	return err
}

// parseExpiry takes a date to mean all of that day, in UTC.
func parseExpiry(text string) (time.Time, error) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			return day.AddDate(0, 0, 1).Add(-time.Second), nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("cannot read %q as a date: write it as YYYY-MM-DD", text)
}
