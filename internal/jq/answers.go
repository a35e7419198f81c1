package jq

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"
)

// Runner evaluates an expression within limits. Its error is the limit that was passed.
type Runner func(expression *Expression, object any) (Answer, error)

// Answers keeps what was answered for one Application, so that a replay gets the same however busy the machine is.
// It is safe for concurrent use.
type Answers struct {
	mutex  sync.Mutex
	runner Runner
	stored storedAnswers
}

type storedAnswers struct {
	// ByInput is keyed by a digest of the expression and the object.
	ByInput map[string]Answer `json:"byInput,omitempty"`
	// GivenUp holds the limit that an expression passed, so that it does not cost as much again for every object.
	GivenUp map[string]string `json:"givenUp,omitempty"`
}

// RunWith has what is not yet answered run by runner. With none, it runs in this process.
func (a *Answers) RunWith(runner Runner) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.runner = runner
}

// Of evaluates an expression on what Input gave. On nil Answers it keeps nothing.
func (a *Answers) Of(e *Expression, object any) Answer {
	if e.Err != nil {
		return Answer{}
	}
	if a == nil {
		a = &Answers{}
	}
	if answer, done := e.runPlain(object); done {
		return answer
	}
	encoded, _ := json.Marshal([]any{e.Text, object}) // It came from JSON.
	digest := sha256.Sum256(encoded)
	key := fmt.Sprintf("%x", digest[:16])
	answer, known, runner := a.lookUp(e, key)
	if known {
		return answer
	}
	answer, limit := runner(e, object)
	return a.keep(e, key, answer, limit)
}

func (a *Answers) lookUp(e *Expression, key string) (answer Answer, known bool, runner Runner) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if answer, known = a.stored.ByInput[key]; !known {
		answer.Failure, known = a.stored.GivenUp[e.Text]
		answer.Untried = known
	}
	if a.runner == nil {
		return answer, known, runHere
	}
	return answer, known, a.runner
}

func (a *Answers) keep(e *Expression, key string, answer Answer, limit error) Answer {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if limit != nil {
		put(&a.stored.GivenUp, e.Text, limit.Error())
		answer = Answer{Failure: limit.Error()}
	}
	put(&a.stored.ByInput, key, answer)
	return answer
}

func put[V any](entries *map[string]V, key string, value V) {
	if *entries == nil {
		*entries = map[string]V{}
	}
	(*entries)[key] = value
}

// IsZero reports whether nothing but plain expressions was asked.
func (a *Answers) IsZero() bool {
	if a == nil {
		return true
	}
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return len(a.stored.ByInput)+len(a.stored.GivenUp) == 0
}

// MarshalJSON gives the stored form, which is part of a run's inputs.
func (a *Answers) MarshalJSON() ([]byte, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return json.Marshal(a.stored)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (a *Answers) UnmarshalJSON(encoded []byte) error { return json.Unmarshal(encoded, &a.stored) }
