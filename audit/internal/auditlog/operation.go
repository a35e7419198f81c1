package auditlog

import (
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// An operation starts within startsWithin of the request by which Argo CD's server asks for it.
const startsWithin = 5 * time.Second

// Operation is a sync or a rollback that a person started.
type Operation struct {
	User    string
	Started time.Time
}

// OperationsOf reads an Application's latest operation and its history.
func OperationsOf(application kube.Content) (operations []Operation) {
	add := func(initiator kube.Content, started string) {
		at, err := time.Parse(time.RFC3339, started)
		if user := kube.String(initiator, "username"); user != "" && err == nil {
			operations = append(operations, Operation{user, at})
		}
	}
	latest := kube.Map(application, "status", "operationState")
	add(kube.Map(latest, "operation", "initiatedBy"), kube.String(latest, "startedAt"))
	for _, deployment := range kube.List(application, "status", "history") {
		add(kube.Map(deployment, "initiatedBy"), kube.String(deployment, "deployStartedAt"))
	}
	return operations
}

// namePeople finds the person behind each request of Argo CD's server: in the operation that the request itself put on
// an Application, or else in the one that started with it. One that was merely running says nothing of the request.
func (c *ClusterLog) namePeople(events []*Event, operations []Operation) {
	for i, e := range events {
		if !e.ByArgoCDServer() {
			continue
		}
		people := map[string]bool{}
		for _, operation := range operations {
			if !operation.Started.Before(e.Received.Truncate(time.Second)) && operation.Started.Sub(e.Completed) <= startsWithin {
				people[operation.User] = true
			}
		}
		if own := initiatorIn(e); own != "" && i > 0 && events[i-1].State != nil && initiatorIn(events[i-1]) == "" {
			people = map[string]bool{own: true}
		}
		for person := range people {
			if len(people) == 1 {
				e.Person = c.pseudonyms.of(tidy(person))
			}
		}
	}
}

func initiatorIn(e *Event) string {
	state, _ := kube.Decode(e.State) // Without a state there is none.
	return kube.String(state, "operation", "initiatedBy", "username")
}
