// Package testaudit puts an API server's audit log into the envelopes of the clouds' exports, as those are documented.
package testaudit

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// Export is one way in which a log is handed out.
type Export struct {
	Name string
	// NoImpersonation says that the export drops whom a user acted as.
	NoImpersonation bool
	wrap            func(events []kube.Content) []byte
}

// Wrap rewrites JSON lines.
func (e Export) Wrap(log []byte) []byte { return e.wrap(Events(log)) }

// Events decodes JSON lines.
func Events(log []byte) (events []kube.Content) {
	for line := range bytes.Lines(log) {
		event, err := kube.Decode(line)
		if err != nil {
			panic(err)
		}
		events = append(events, event)
	}
	return events
}

// Lines encodes JSON lines. Like the API server, it writes the times after the bodies.
func Lines(events []kube.Content) []byte {
	return joined(events, "\n", native)
}

// wholeNumber is a member that a protobuf Struct would hold as a float.
var wholeNumber = regexp.MustCompile(`([^\\]":\d+)([,}])`)

// Exports lists them all.
func Exports() []Export {
	return []Export{
		{Name: "api-server", wrap: Lines},
		{Name: "unordered-and-repeated", wrap: func(events []kube.Content) []byte {
			reversed := slices.Clone(events)
			slices.Reverse(reversed)
			return Gzip(Lines(slices.Concat(reversed, events[:len(events)/2])))
		}},
		{Name: "openshift", wrap: func(events []kube.Content) []byte {
			return joined(events, "\n", func(event kube.Content) string { return "master-0.example.com " + native(event) })
		}},
		{Name: "eks-filter-log-events", wrap: func(events []kube.Content) []byte {
			return indented(kube.Content{"events": cloudWatch(events), "searchedLogStreams": []any{}})
		}},
		{Name: "eks-s3", wrap: func(events []kube.Content) []byte {
			return Gzip(joined(events, "\nI1229 03:36:32.000000 1 handler.go:288] Adding {apps v1} to [ResourceManager]\n", func(event kube.Content) string {
				return timeOf(event).Format("2006-01-02T15:04:05.000Z ") + native(event)
			}))
		}},
		{Name: "eks-firehose", wrap: firehose},
		{Name: "gke-gcloud", wrap: func(events []kube.Content) []byte {
			entries := mapped(completed(events), LogEntry)
			slices.Reverse(entries)
			return indented(entries)
		}},
		{Name: "gke-sink", wrap: func(events []kube.Content) []byte {
			other := `{"protoPayload":{"methodName":"v1.compute.instances.delete","resourceName":"projects/p/zones/z/instances/i"},"resource":{"type":"gce_instance"}}`
			return joined(completed(events), "\n"+other+"\n", func(event kube.Content) string {
				return wholeNumber.ReplaceAllString(encoded(LogEntry(event)), "$1.0$2")
			})
		}},
		{Name: "aks-storage", wrap: func(events []kube.Content) []byte {
			return joined(events, "\r\n", func(event kube.Content) string { return strings.ReplaceAll(encoded(AzureRecord(event)), "/", `\/`) })
		}},
		{Name: "aks-event-hubs", wrap: func(events []kube.Content) []byte {
			return []byte(encoded(kube.Content{"records": mapped(events, AzureRecord)}))
		}},
		{Name: "aks-log-analytics", NoImpersonation: true, wrap: func(events []kube.Content) []byte { return indented(mapped(events, azureRow)) }},
	}
}

// Gzip compresses text.
func Gzip(text []byte) []byte {
	var compressed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	_, _ = w.Write(text)
	_ = w.Close()
	return compressed.Bytes()
}

func native(event kube.Content) string {
	var members []string
	for name := range strings.FieldsSeq(`kind apiVersion level auditID stage requestURI verb user impersonatedUser sourceIPs userAgent objectRef
		responseStatus requestObject responseObject requestReceivedTimestamp stageTimestamp annotations`) {
		if value := event[name]; value != nil {
			members = append(members, fmt.Sprintf("%q:%s", name, encoded(value)))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func cloudWatch(events []kube.Content) []kube.Content {
	return mapped(events, func(event kube.Content) kube.Content {
		return kube.Content{"logStreamName": "kube-apiserver-audit-1", "timestamp": timeOf(event).UnixMilli(), "message": native(event)}
	})
}

func firehose(events []kube.Content) []byte {
	records := Gzip([]byte(`{"messageType":"CONTROL_MESSAGE","logGroup":"","logEvents":[{"id":"","timestamp":1,"message":"CWL CONTROL MESSAGE"}]}`))
	for batch := range slices.Chunk(events, 50) {
		record := `{"messageType":"DATA_MESSAGE","logGroup":"/aws/eks/prod/cluster","logEvents":` + encoded(cloudWatch(batch)) + "}"
		records = append(records, Gzip([]byte(record))...)
	}
	return Gzip(records)
}

// AzureRecord is an event as a storage account holds it.
func AzureRecord(event kube.Content) kube.Content {
	return kube.Content{
		"time": event["stageTimestamp"], "category": "kube-audit", "properties": kube.Content{"log": native(event), "stream": "stdout"},
		"resourceId": "/SUBSCRIPTIONS/S/RESOURCEGROUPS/G/PROVIDERS/MICROSOFT.CONTAINERSERVICE/MANAGEDCLUSTERS/PROD",
	}
}

func azureRow(event kube.Content) kube.Content {
	row := kube.Content{
		"AuditId": event["auditID"], "Stage": event["stage"], "Verb": event["verb"], "RequestUri": event["requestURI"], "UserAgent": event["userAgent"],
		"RequestReceivedTime": event["requestReceivedTimestamp"], "StageReceivedTime": event["stageTimestamp"], "TableName": "PrimaryResult",
	}
	for _, name := range []string{"user", "objectRef", "responseStatus", "requestObject", "responseObject"} {
		column := strings.ToUpper(name[:1]) + name[1:]
		if row[column] = "None"; event[name] != nil {
			row[column] = encoded(event[name])
		}
	}
	return row
}

// LogEntry is an event as GKE logs it.
func LogEntry(event kube.Content) kube.Content {
	ref := func(name string) string { return kube.String(event, "objectRef", name) }
	parts := []string{cmp.Or(ref("apiGroup"), "core"), ref("apiVersion"), "", "", ref("resource"), ref("name"), ref("subresource")}
	if ref("namespace") != "" && ref("resource") != "namespaces" {
		parts[2], parts[3] = "namespaces", ref("namespace")
	}
	payload := kube.Content{
		"methodName":   fmt.Sprintf("io.k8s.%s.%s.%s.%s", parts[0], parts[1], ref("resource"), event["verb"]),
		"resourceName": strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/"),
		"authenticationInfo": kube.Content{
			"principalEmail": kube.Get(event, "user", "username"), "authoritySelector": kube.Get(event, "impersonatedUser", "username"),
		},
		"requestMetadata": kube.Content{"callerSuppliedUserAgent": event["userAgent"]}, "status": kube.Content{},
	}
	if code, _ := kube.Get(event, "responseStatus", "code").(int64); code >= 300 {
		payload["status"] = kube.Content{"code": 7}
	}
	for _, name := range []string{"request", "response"} {
		if body, _ := kube.Decode([]byte(encoded(event[name+"Object"]))); body != nil {
			body["@type"], payload[name] = "k8s.io/Body", body
		}
	}
	entry := kube.Content{
		"protoPayload": payload, "timestamp": event["stageTimestamp"], "operation": kube.Content{"id": event["auditID"], "producer": "k8s.io"},
		"resource": kube.Content{"type": "k8s_cluster", "labels": kube.Content{"project_id": "p", "location": "l", "cluster_name": "prod"}},
	}
	if strings.Contains(kube.String(event, "requestURI"), "dryRun=") {
		entry["labels"] = kube.Content{"command.gke.io/dryRun": "All"}
	}
	return entry
}

func completed(events []kube.Content) []kube.Content {
	return slices.DeleteFunc(slices.Clone(events), func(event kube.Content) bool { return event["stage"] != "ResponseComplete" })
}

func timeOf(event kube.Content) time.Time {
	at, _ := time.Parse(time.RFC3339, kube.String(event, "stageTimestamp"))
	return at
}

func mapped(events []kube.Content, change func(kube.Content) kube.Content) []kube.Content {
	changed := make([]kube.Content, len(events))
	for i, event := range events {
		changed[i] = change(event)
	}
	return changed
}

func joined(events []kube.Content, ending string, line func(kube.Content) string) (text []byte) {
	for _, event := range events {
		text = append(append(text, line(event)...), ending...)
	}
	return text
}

func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func indented(value any) []byte {
	text, _ := json.MarshalIndent(value, "", "  ")
	return text
}
