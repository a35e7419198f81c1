package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/driftaudit/driftaudit/internal/fleet"
	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/testcluster"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

const (
	kinds = "applications,deployments,services,configmaps,secrets,serviceaccounts,roles,rolebindings,networkpolicies,poddisruptionbudgets"
	// diffSample is how many Applications go through kubectl diff, which is too slow for all.
	diffSample = 12
)

type liveBench struct {
	*bench
	cluster    *testcluster.Cluster
	fleet      *fleet.Fleet
	kubeconfig string
}

// live measures against a real API server. It gives that server's objects for the first few Applications.
func (b *bench) live(ctx context.Context) (sample []kube.Content, err error) {
	l := &liveBench{bench: b, kubeconfig: filepath.Join(b.dir, "kubeconfig")}
	if l.fleet, err = fleet.New(filepath.Join(b.dir, "live"), b.apps); err != nil {
		return nil, err
	}
	defer l.fleet.Close()
	if l.cluster, err = testcluster.Start(testcluster.Flag{Name: "service-cluster-ip-range", Value: "10.96.0.0/16"}); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, l.cluster.Stop()) }()
	err = errors.Join(testcluster.WriteKubeconfig(l.kubeconfig, l.cluster.Config, nil), l.cluster.InstallArgoCD(ctx, testcluster.ArgoCD{}),
		l.fleet.Deploy(ctx, l.cluster, 0, fleet.Period))
	if err != nil {
		return nil, err
	}
	dump, err := l.list(ctx, kinds+",namespaces,statefulsets,appprojects").Output()
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(b.out, "%d Applications of 12 objects on a real API server\n", b.apps)
	err = errors.Join(
		textfile.Objects("kubectl", bytes.NewReader(dump), func(content kube.Content, _ int) error {
			sample = append(sample, content)
			return nil
		}),
		l.countRequests(ctx, fleet.Period), l.fleet.Deploy(ctx, l.cluster, fleet.Period, fleet.App(b.apps)), l.countRequests(ctx, b.apps))
	if err != nil {
		return nil, err
	}
	return sample, l.compare(ctx)
}

func (l *liveBench) kubectl(ctx context.Context, arguments ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "kubectl", append([]string{"--kubeconfig", l.kubeconfig, "--cache-dir", filepath.Join(l.dir, "kubectl")}, arguments...)...)
}

func (l *liveBench) list(ctx context.Context, kinds string) *exec.Cmd {
	return l.kubectl(ctx, "get", kinds, "-A", "-o", "json", "--show-managed-fields")
}

// render runs the program that the Application's type needs. Plain files need none.
func (l *liveBench) render(ctx context.Context, app fleet.App) ([]byte, error) {
	switch app.Type() {
	case fleet.Helm:
		return exec.CommandContext(ctx, "helm", "template", app.Name(), l.fleet.Folder(app), "--namespace", app.Name()).Output()
	case fleet.Kustomize:
		return exec.CommandContext(ctx, "kustomize", "build", l.fleet.Folder(app)).Output()
	default:
		return []byte(app.Manifests(fleet.FirstTag)), nil
	}
}

func (l *liveBench) renderAll(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(2)
	for app := range fleet.App(l.apps) {
		group.Go(func() error {
			_, err := l.render(ctx, app)
			return err
		})
	}
	return group.Wait()
}

func (l *liveBench) diffSome(ctx context.Context) error {
	for app := range fleet.App(diffSample) {
		manifests, err := l.render(ctx, app)
		if err != nil {
			return err
		}
		diff := l.kubectl(ctx, "diff", "--namespace", app.Name(), "-f", "-")
		diff.Stdin = bytes.NewReader(manifests)
		// It exits 1 where there is a difference.
		if err := diff.Run(); err != nil && diff.ProcessState.ExitCode() != 1 {
			return err
		}
	}
	return nil
}

func (l *liveBench) compare(ctx context.Context) error {
	audit := func(arguments ...string) func() error {
		return func() error {
			_, err := l.audit(ctx, l.apps, false, append(arguments, "--kubeconfig", l.kubeconfig)...)
			return err
		}
	}
	cached := audit("--cache-dir", filepath.Join(l.dir, "cache"))
	release := func(run int) error { return l.fleet.Release(ctx, l.cluster, 0, fmt.Sprintf("1.1.%d", run)) }

	_, err := l.medians(1, task{what: fmt.Sprintf("Rendering and kubectl diff, for only %d of them", diffSample), work: func() error { return l.diffSome(ctx) }})
	if err != nil {
		return err
	}
	cold, err := l.medians(l.runs,
		task{what: "Only rendering, with helm and kustomize, two at a time", work: func() error { return l.renderAll(ctx) }},
		task{what: "driftaudit, cold", work: audit()})
	if err := errors.Join(err, cached()); err != nil {
		return err
	}
	warm, err := l.medians(l.runs,
		task{what: "Only listing, with kubectl get", work: func() error { return l.list(ctx, kinds).Run() }},
		task{what: "driftaudit, warm cache, one Application changed", prepare: release, work: cached})
	if err != nil {
		return err
	}
	l.target("cold against only rendering", cold[1].Seconds()/cold[0].Seconds(), 0.45, "×")
	l.target("warm against only listing", warm[1].Seconds()/warm[0].Seconds(), 0.96, "×")
	return nil
}

// countRequests audits through a proxy on loopback.
func (l *liveBench) countRequests(ctx context.Context, size int) error {
	transport, err := rest.TransportFor(l.cluster.Config)
	if err != nil {
		return err
	}
	server, err := url.Parse(l.cluster.Config.Host)
	if err != nil {
		return err
	}
	var requests atomic.Int64
	proxy := httptest.NewServer(&httputil.ReverseProxy{Transport: transport, Rewrite: func(request *httputil.ProxyRequest) {
		requests.Add(1)
		request.SetURL(server)
	}})
	defer proxy.Close()
	kubeconfig := filepath.Join(l.dir, "proxied")
	if err := testcluster.WriteKubeconfig(kubeconfig, &rest.Config{Host: proxy.URL}, nil); err != nil {
		return err
	}
	if _, err = l.audit(ctx, size, false, "--kubeconfig", kubeconfig); err == nil {
		l.figure(fmt.Sprintf("Requests to the API server, %d Applications", size), "%d", requests.Load())
	}
	return err
}
