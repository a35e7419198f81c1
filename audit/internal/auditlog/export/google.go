package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
)

// readLogEntry reads one of GKE's entries, and reports false for one of Google's other services.
func (p *parser) readLogEntry(entry *Entry) bool {
	var kind string
	var labels []byte
	// An entry that was cut may lack its resource.
	_ = p.each(p.resource, func(name, value []byte) {
		switch string(name) {
		case "type":
			kind = string(unquote(value))
		case "labels":
			labels = value
		}
	})
	method := unquote(p.method)
	if kind != "k8s_cluster" && (kind != "" || !bytes.HasPrefix(method, []byte("io.k8s."))) {
		return false
	}
	var project, location, cluster []byte
	err := p.each(labels, func(name, value []byte) {
		switch string(name) {
		case "project_id":
			project = unquote(value)
		case "location":
			location = unquote(value)
		case "cluster_name":
			cluster = unquote(value)
		}
	})
	if err == nil && cluster != nil {
		entry.Cluster = string(project) + "/" + string(location) + "/" + string(cluster)
	}
	if entry.setVerb(method[bytes.LastIndexByte(method, '.')+1:]); entry.Verb != "" {
		name := string(unquote(p.resourceName))
		entry.setObject(objectOfResourceName(name))
		entry.Harmless = name != "" && entry.Object.Resource == ""
	}
	return true
}

// objectOfResourceName reads GROUP/VERSION[/namespaces/NS]/RESOURCE[/NAME[/SUBRESOURCE]].
func objectOfResourceName(name string) (object Object) {
	parts := strings.Split(name, "/")
	if len(parts) < 3 {
		return object
	}
	if object.Group, parts = parts[0], parts[2:]; object.Group == "core" {
		object.Group = ""
	}
	if len(parts) > 2 && parts[0] == "namespaces" && parts[2] != "status" && parts[2] != "finalize" {
		object.Namespace, parts = parts[1], parts[2:]
	}
	parts = append(parts, "", "")
	object.Resource, object.Name, object.Subresource = parts[0], parts[1], parts[2]
	return object
}

// The gRPC codes that do not mean a refusal.
const (
	rpcOK               = 0
	rpcDeadlineExceeded = 4
)

func (m *members) googleRequest(damaged bool) (Request, error) {
	var (
		authentication struct{ PrincipalEmail, PrincipalSubject, AuthoritySelector string }
		metadata       struct{ CallerSuppliedUserAgent string }
		operation      struct{ ID string }
		status         statusCode
		labels         map[string]json.RawMessage
	)
	err := errors.Join(decode(m.authentication, &authentication), decode(m.requestMetadata, &metadata),
		decode(m.operation, &operation), decode(m.rpcStatus, &status), decode(m.labels, &labels))
	request := Request{
		ID: operation.ID, User: cmp.Or(authentication.PrincipalEmail, authentication.PrincipalSubject),
		Impersonated: authentication.AuthoritySelector, Agent: metadata.CallerSuppliedUserAgent,
	}
	_, request.DryRun = labels["command.gke.io/dryRun"]
	switch code := status.number(); {
	case code == rpcDeadlineExceeded || damaged && code == rpcOK:
		request.Outcome = Unknown
	case code == rpcOK:
		request.Outcome = Done
	default:
		request.Outcome = Refused
	}
	return request, err
}
