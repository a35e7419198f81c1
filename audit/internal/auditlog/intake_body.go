package auditlog

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argocd"
	"github.com/driftaudit/driftaudit/audit/internal/auditlog/export"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// body is an object with what changes at every write set apart.
type body struct {
	metadata
	kind                string
	rest, managedFields []byte
}

func splitBody(object []byte) (b body, _ error) {
	var rest, restOfMetadata bytes.Buffer
	keep := func(into *bytes.Buffer, name, value []byte) {
		for _, part := range [...][]byte{[]byte(`,"`), name, []byte(`":`), value} {
			into.Write(part)
		}
	}
	plain := func(value []byte) string { return string(bytes.Trim(value, `"`)) }
	var rawMetadata []byte
	err := export.Members(object, func(name, value []byte) {
		switch string(name) {
		case "status", "@type":
			return
		case "metadata":
			rawMetadata = value
			return
		case "kind":
			b.kind = plain(value)
		case "apiVersion":
			b.apiVersion = strings.ReplaceAll(plain(value), `\/`, "/")
		}
		keep(&rest, name, value)
	})
	if err != nil {
		return b, err
	}
	err = export.Members(rawMetadata, func(name, value []byte) {
		// What does not parse is zero, which stands for unknown.
		switch string(name) {
		case "managedFields":
			b.managedFields = value
		case "uid":
			b.uid = plain(value)
		case "resourceVersion":
			b.version, _ = strconv.ParseUint(plain(value), 10, 64)
		case "generation":
			// Google's entries keep each number as a float.
			generation, _ := strconv.ParseFloat(plain(value), 64)
			b.generation = int64(generation)
		case "creationTimestamp":
			b.created, _ = time.Parse(time.RFC3339, plain(value))
		default:
			keep(&restOfMetadata, name, value)
		}
	})
	b.rest = slices.Concat([]byte(`{"metadata":{`), bytes.TrimPrefix(restOfMetadata.Bytes(), []byte(",")), []byte("}"), rest.Bytes(), []byte("}"))
	return b, err
}

// stamps picks the entries that bear the write's time and, as it says what Git had then, that of Argo CD's apply.
func (in *intake) stamps(e *Event, name Name, managedFields []byte) json.RawMessage {
	object, _ := kube.Decode(slices.Concat([]byte(`{"metadata":{"managedFields":`), managedFields, []byte("}}")))
	entries := kube.List(object, "metadata", "managedFields")
	if len(entries) == 0 {
		return nil
	}
	kube.Set(object, slices.DeleteFunc(entries, func(entry any) bool {
		if argocd.IsManager(kube.String(entry, "manager")) {
			return kube.String(entry, "operation") != "Apply"
		}
		stamp, _ := time.Parse(time.RFC3339, kube.String(entry, "time"))
		return kube.String(entry, "subresource") == "status" || !e.Spans(stamp)
	}), "metadata", "managedFields")
	// The keys of a list's items are values too.
	in.mask(name, object)
	stamps, _ := json.Marshal(kube.Get(object, "metadata", "managedFields")) // It came from JSON.
	return stamps
}
