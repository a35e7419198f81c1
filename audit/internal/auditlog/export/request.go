package export

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"
)

// Outcome says what came of a request.
type Outcome int

// A request that timed out may still have been carried out, so its outcome is Unknown.
const (
	Unknown Outcome = iota
	Refused
	Done
	Created
)

// Request is all that is read of a write.
type Request struct {
	ID string
	// The write happened between Received and Completed. Both are zero where a cut took the times.
	Received, Completed time.Time
	User, Impersonated  string
	// ARN and Session are EKS's.
	ARN, Session string
	Agent        string
	// Manager is the field manager's name, or "" where the export does not tell.
	Manager string
	Outcome Outcome
	DryRun  bool
	// Body and Response are JSON or nil. They are not masked, and valid only as long as the Entry.
	Body, Response []byte
}

// slack is how far from a write its entry's time is taken to be, where the entry has only one.
const slack = 500 * time.Millisecond

var errNoUser = errors.New("the entry names no user that can be read")

// Request reads the rest of an entry that has a Verb. With an error it still gives what it could read.
func (e *Entry) Request() (request Request, err error) {
	m := e.members
	if m.id != nil {
		request, err = m.eventRequest()
	} else {
		request, err = m.googleRequest(e.Damage != "")
	}
	request.Received, request.Completed = timeOf(m.received), timeOf(m.completed)
	if !e.Time.IsZero() && (request.Received.IsZero() || request.Completed.IsZero()) {
		request.Received, request.Completed = cmp.Or(request.Received, e.Time.Add(-slack)), e.Time.Add(slack)
		if cutToSeconds := e.Time.Nanosecond() == 0; cutToSeconds {
			request.Completed = request.Completed.Add(time.Second)
		}
	}
	request.Body, request.Response = structured(m.request), structured(m.response)
	if e.Verb == Delete || e.Verb == DeleteCollection {
		var options struct{ DryRun []string }
		request.DryRun = request.DryRun || decode(request.Body, &options) == nil && len(options.DryRun) > 0
	}
	if e.Verb == Create && request.Outcome == Done {
		request.Outcome = Created
	}
	// Decoding replaces what is not UTF-8, and that would be another name.
	if request.User == "" || strings.ContainsRune(request.User, utf8.RuneError) {
		request.User, err = "", errNoUser
	}
	return request, err
}

// statusCode takes 200.0 and "200" too, which tools that pass a log on make of a number.
type statusCode struct{ Code json.Number }

func (s statusCode) number() int {
	code, _ := s.Code.Float64() // An absent one is zero.
	return int(code)
}

type userInfo struct {
	Username string
	Extra    struct{ ARN, SessionName []string }
}

func (m *members) eventRequest() (Request, error) {
	var user, impersonated userInfo
	var status statusCode
	err := errors.Join(decode(m.user, &user), decode(m.impersonated, &impersonated), decode(m.status, &status))
	request := Request{
		ID: string(unquote(m.id)), User: user.Username, Impersonated: impersonated.Username, Agent: string(unquote(m.agent)),
		ARN: strings.Join(user.Extra.ARN, ", "), Session: strings.Join(user.Extra.SessionName, ", "),
	}
	if uri := unquote(m.uri); uri != nil {
		_, rawQuery, _ := strings.Cut(string(uri), "?")
		query, _ := url.ParseQuery(rawQuery) // The API server, too, goes by what parses.
		program, _, _ := strings.Cut(request.Agent, "/")
		request.DryRun, request.Manager = query.Has("dryRun"), cmp.Or(query.Get("fieldManager"), program)
	}
	switch code := status.number(); {
	case code == 0 || code == http.StatusGatewayTimeout:
		request.Outcome = Unknown
	case code == http.StatusCreated:
		request.Outcome = Created
	case code < http.StatusMultipleChoices:
		request.Outcome = Done
	default:
		request.Outcome = Refused
	}
	return request, err
}

// decode leaves the target alone where the member is absent.
func decode(value []byte, target any) error {
	if value = structured(value); value == nil {
		return nil
	}
	return json.Unmarshal(value, target)
}
