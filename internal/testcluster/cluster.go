// Package testcluster runs a real kube-apiserver and etcd on loopback, with RBAC on and no controllers, for tests and
// benchmarks. The programs come from the folder that KUBEBUILDER_ASSETS names.
package testcluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/discovery/cached/memory"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	envtestlog "sigs.k8s.io/controller-runtime/pkg/log"
)

// ErrNoAssets says that the programs are not installed.
var ErrNoAssets = errors.New("KUBEBUILDER_ASSETS does not name a folder with kube-apiserver and etcd")

// Cluster is a running server. Its methods are safe for concurrent use.
type Cluster struct {
	// Config and Dynamic act as an administrator, with no rate limit.
	Config  *rest.Config
	Dynamic dynamic.Interface

	environment *envtest.Environment
	mapper      *restmapper.DeferredDiscoveryRESTMapper
}

// Start runs a server that has the Application and AppProject CRDs. Each flag, such as "audit-log-path", is
// passed to kube-apiserver.
func Start(flags ...Flag) (*Cluster, error) {
	// Without a logger, envtest prints a stack in a process that is over 30 seconds old.
	envtestlog.SetLogger(logr.Discard())
	if !hasAssets() {
		return nil, ErrNoAssets
	}
	const patience = 3 * time.Minute
	environment := &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience,
	}
	arguments := environment.ControlPlane.GetAPIServer().Configure()
	// The default range has room for only 254 Services.
	arguments.Set("service-cluster-ip-range", "10.96.0.0/16")
	for _, flag := range flags {
		arguments.Set(flag.Name, flag.Value)
	}
	config, err := environment.Start()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting kube-apiserver: %w", err), environment.Stop())
	}
	c := &Cluster{Config: rest.CopyConfig(config), environment: environment}
	if err := c.connect(); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Flag is an argument of kube-apiserver, without its dashes.
type Flag struct{ Name, Value string }

func hasAssets() bool {
	folder := os.Getenv("KUBEBUILDER_ASSETS")
	for _, program := range []string{"kube-apiserver", "etcd"} {
		if _, err := os.Stat(filepath.Join(folder, program)); folder == "" || err != nil {
			return false
		}
	}
	return true
}

func (c *Cluster) connect() (err error) {
	c.Config.QPS, c.Config.WarningHandler = -1, rest.NoWarnings{}
	if c.Dynamic, err = dynamic.NewForConfig(c.Config); err != nil {
		return err
	}
	kinds, err := discovery.NewDiscoveryClientForConfig(c.Config)
	if err != nil {
		return err
	}
	c.mapper = restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(kinds))
	return c.Apply(context.Background(), argoCRD("Application", "applications")+argoCRD("AppProject", "appprojects"), ApplyOptions{Manager: setupManager})
}

// Stop ends the server and removes its data.
func (c *Cluster) Stop() error { return c.environment.Stop() }
