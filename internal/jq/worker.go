package jq

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/sandbox"
)

const (
	// timeLimit is well above Argo CD's own second, so that a busy machine does not change a finding.
	timeLimit   = 5 * time.Second
	memoryLimit = 256 << 20
	// maxAnswerSize limits what one answer brings into the audit's own memory, and into the archive.
	maxAnswerSize = 4 << 20
)

// Question asks a worker for an Answer.
type Question struct {
	Expression string
	// Object is JSON.
	Object []byte
}

// order and report have those fields of a worker's protocol that concern jq.
type (
	order struct {
		JQ     *Question
		Memory int64
	}
	report struct{ JQ Answer }
)

// InWorkers runs expressions in the pool's processes, which must call Question.Answer. It tells queued when
// it starts and ends waiting for one.
func InWorkers(ctx context.Context, pool *sandbox.Pool, queued func(bool)) Runner {
	return func(e *Expression, object any) (Answer, error) {
		encoded, _ := json.Marshal(kube.Content{"object": object}) // It came from JSON.
		var reply report
		queued(true)
		err := pool.Use(ctx, func(worker *sandbox.Process) error {
			queued(false)
			return worker.Exchange(order{&Question{e.Text, encoded}, memoryLimit}, &reply, timeLimit)
		})
		queued(false)
		if errors.Is(err, sandbox.ErrNotStarted) && ctx.Err() == nil {
			return runHere(e, object)
		}
		return reply.JQ, err
	}
}

// Answer evaluates with no limit of time or memory, in a process that has them.
func (q Question) Answer() Answer {
	content, err := kube.Decode(q.Object)
	if err != nil {
		return Answer{Failure: err.Error()}
	}
	answer := (&Expression{Text: q.Expression}).run(context.Background(), Input(content["object"]))
	if encoded, _ := json.Marshal(answer); len(encoded) > maxAnswerSize {
		return Answer{Failure: sandbox.ErrMemory.Error()}
	}
	return answer
}
