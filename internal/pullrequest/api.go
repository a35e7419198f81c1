package pullrequest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	maxAnswerSize  = 64 << 20
	longestMessage = 300
)

var (
	errTokenRefused = errors.New("the token was refused")
	errNotFound     = errors.New("there is no such repository, or the token may not see it")
	errRedirected   = errors.New("the server redirects, which is not followed: the repository may have moved, or a login page stands before it")
)

// api calls a server's REST API. All three take a bearer token and JSON.
type api struct {
	base, token string
	http        *http.Client
}

// call sends fields, if there are any, and decodes the answer.
func call[Answer any](ctx context.Context, a api, method, route string, fields map[string]string) (answer Answer, _ error) {
	var body []byte
	if fields != nil {
		body, _ = json.Marshal(fields) // Texts always encode.
	}
	request, err := http.NewRequestWithContext(ctx, method, a.base+route, bytes.NewReader(body))
	if err != nil {
		return answer, err
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + a.token}, "Accept": {"application/json"}, "Content-Type": {"application/json"}, "User-Agent": {"driftaudit"},
	}
	response, err := a.http.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerSize))
	switch {
	case err != nil:
		return answer, err
	case response.StatusCode/100 != 2:
		return answer, refusal(response, strings.ReplaceAll(string(text), a.token, "[token]"))
	case json.Unmarshal(text, &answer) != nil:
		return answer, errors.New("the answer is not that of the server's API: check server and type in pullRequests")
	}
	return answer, nil
}

func refusal(response *http.Response, body string) error {
	said := response.Status
	// The reason has another shape on each server. A proxy's page of HTML tells nothing.
	if json.Valid([]byte(body)) {
		said += fmt.Sprintf(" %.*s", longestMessage, strings.TrimSpace(body))
	}
	rateLimited := response.Header.Get("Retry-After") != "" || response.Header.Get("X-Ratelimit-Remaining") == "0"
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests, status == http.StatusForbidden && rateLimited:
		return fmt.Errorf("the server limits the rate of requests, so try again later (%s)", said)
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%w: it is wrong, revoked or expired (%s)", errTokenRefused, said)
	case status == http.StatusForbidden:
		return fmt.Errorf("%w: it needs the right to read and write pull requests (%s)", errTokenRefused, said)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w (%s)", errNotFound, said)
	}
	return fmt.Errorf("the server answered %s", said)
}
