package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/prometheus/client_golang/prometheus/push"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/report/internal/metrics"
	"github.com/driftaudit/driftaudit/report/internal/present"
)

const pushTimeout = 30 * time.Second

// PushOptions says where to push metrics.
type PushOptions struct {
	// URL is the Pushgateway's. A user and password in it are sent as basic authentication.
	URL string
	// Job is "driftaudit" by default.
	Job string
	// Grouping holds further labels, which keep several installations apart.
	Grouping map[string]string
	// Client is http.DefaultClient by default.
	Client *http.Client
}

// PushMetrics sends a run's metrics to a Pushgateway. An incomplete run leaves the time of the last success as it is.
// So does a nil result, which stands for a run that failed.
func PushMetrics(ctx context.Context, res *result.Result, options PushOptions) error {
	address, err := url.Parse(options.URL)
	if err != nil || present.WebURL(options.URL) == "" {
		return errors.New("push metrics: the Pushgateway's URL must look like http://host:9091")
	}
	if res != nil {
		res = reviewed(res)
	}
	pusher := push.New(present.WebURL(options.URL), cmp.Or(options.Job, "driftaudit")).
		Gatherer(metrics.Gatherer(res)).
		Client(cmp.Or(options.Client, http.DefaultClient))
	if user := address.User; user != nil {
		password, _ := user.Password()
		pusher.BasicAuth(user.Username(), password)
	}
	for name, value := range options.Grouping {
		pusher.Grouping(name, value)
	}
	ctx, cancel := context.WithTimeout(ctx, pushTimeout)
	defer cancel()
	if err := pusher.AddContext(ctx); err != nil {
		return fmt.Errorf("push metrics: %w", err)
	}
	return nil
}
