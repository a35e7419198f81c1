package main

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/cronspec"
	"github.com/driftaudit/driftaudit/report"
)

// scheduleStatus serves the scheduler's own metrics beside those of its runs.
type scheduleStatus struct {
	registry *prometheus.Registry
	runs     *prometheus.CounterVec
	skipped  prometheus.Counter
	complete *prometheus.GaugeVec

	mu sync.Mutex
	// ofRuns keeps each metric until a later run gives it again, as a Pushgateway does. So the time of the last
	// success outlasts a run that is incomplete.
	ofRuns map[string]*dto.MetricFamily
}

const completeMetric = "driftaudit_last_run_complete"

func newScheduleStatus(schedule *cronspec.Schedule) *scheduleStatus {
	s := &scheduleStatus{
		registry: prometheus.NewRegistry(),
		runs: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "driftaudit_schedule_runs_total", Help: "Runs that were due, by outcome.",
		}, []string{"outcome"}),
		complete: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: completeMetric, Help: "1 if the last run finished, 0 if it failed or stopped early.",
		}, nil),
		ofRuns: map[string]*dto.MetricFamily{},
	}
	s.runs.WithLabelValues("done")
	s.runs.WithLabelValues("failed")
	s.skipped = s.runs.WithLabelValues("skipped")
	s.registry.MustRegister(s.runs, s.complete, prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "driftaudit_schedule_next_run_timestamp_seconds", Help: "When the next run is due.",
	}, func() float64 { return float64(schedule.Next(time.Now()).Unix()) }))
	return s
}

// record takes a job's outcome. A result that could not be delivered is no success.
func (s *scheduleStatus) record(res *result.Result, jobErr error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	outcome, complete := "done", 0.0
	if jobErr != nil {
		outcome = "failed"
	} else if res.Run.Incomplete == "" {
		complete = 1
	}
	s.runs.WithLabelValues(outcome).Inc()
	s.complete.WithLabelValues().Set(complete)
	if jobErr != nil {
		return nil
	}
	var text bytes.Buffer
	if err := report.Encode(&text, res, report.Metrics); err != nil {
		return err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(&text)
	delete(families, completeMetric)
	maps.Copy(s.ofRuns, families)
	return err
}

func (s *scheduleStatus) handler() http.Handler {
	mux := http.NewServeMux()
	// A failed audit is no reason to restart the scheduler, so it does not show here.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /metrics", s.serveMetrics)
	return mux
}

func (s *scheduleStatus) serveMetrics(w http.ResponseWriter, _ *http.Request) {
	s.mu.Lock()
	families, err := s.registry.Gather()
	for _, name := range slices.Sorted(maps.Keys(s.ofRuns)) {
		families = append(families, s.ofRuns[name])
	}
	s.mu.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", report.Metrics.ContentType())
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return
		}
	}
}
