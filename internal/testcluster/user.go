package testcluster

import (
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// As gives the same server as seen by an administrator with this name, which an audit log records.
func (c *Cluster) As(name string, groups ...string) (*Cluster, error) {
	base := &rest.Config{QPS: -1, WarningHandler: rest.NoWarnings{}}
	user, err := c.environment.AddUser(envtest.User{Name: name, Groups: append([]string{"system:masters"}, groups...)}, base)
	if err != nil {
		return nil, err
	}
	other := *c
	other.Config = user.Config()
	other.Dynamic, err = dynamic.NewForConfig(other.Config)
	return &other, err
}
