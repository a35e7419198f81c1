package report_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report"
	"github.com/driftaudit/driftaudit/report/internal/sample"
)

func TestPushMetrics(t *testing.T) {
	// Like a Pushgateway, this keeps a metric until a POST brings one of the same name.
	kept := map[string]float64{}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		equal(t, "request", r.Method+" "+r.URL.Path, "POST /metrics/job/driftaudit/site/eu")
		decoder := expfmt.NewDecoder(r.Body, expfmt.ResponseFormat(r.Header))
		for family := new(dto.MetricFamily); decoder.Decode(family) == nil; {
			kept[family.GetName()] = family.GetMetric()[0].GetGauge().GetValue()
		}
	}))
	defer gateway.Close()
	push := func(res *result.Result, password string) error {
		address := strings.Replace(gateway.URL, "//", "//user:"+password+"@", 1)
		return report.PushMetrics(t.Context(), res, report.PushOptions{URL: address, Grouping: map[string]string{"site": "eu"}})
	}

	stopped := run(1)
	stopped.Run.Incomplete = "timed out"
	for _, c := range []struct {
		res      *result.Result
		complete float64
	}{{run(0), 1}, {stopped, 0}, {run(0), 1}, {nil, 0}} {
		equal(t, "error", push(c.res, "hunter2"), nil)
		equal(t, "complete", kept["driftaudit_last_run_complete"], c.complete)
		equal(t, "last success", kept["driftaudit_last_success_timestamp_seconds"], float64(sample.Monday.Unix()+42))
	}

	err := push(run(0), "wrong-password")
	wantError(t, err, "401")
	equal(t, "the error has the password", strings.Contains(err.Error(), "wrong-password"), false)
	wantError(t, report.PushMetrics(t.Context(), nil, report.PushOptions{URL: "9091"}), "must look like http://host:9091")
}
