package audit

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// CloudCluster is a managed cluster to which the process's own cloud identity may log in, where the cluster's Secret
// in Argo CD logs in to a cloud. Its JSON names are keys of the config file.
type CloudCluster struct {
	// Server is the whole URL, as in the Secret.
	Server string `json:"server"`
	// RoleARN is the AWS role to assume in place of the Secret's.
	RoleARN string `json:"roleARN,omitempty"`
	// ProxyURL takes the place of the Secret's, which is never used for our own token.
	ProxyURL string `json:"proxyUrl,omitempty"`
}

func (a Access) validateCloudClusters() error {
	var problems []error
	for i, cluster := range a.CloudClusters {
		server, err := url.Parse(strings.TrimSpace(cluster.Server))
		if err != nil || server.Scheme != "https" || strings.Contains(cluster.Server, "*") {
			problems = append(problems, fmt.Errorf("cloudIdentity.clusters[%d].server must be one cluster's https URL, as in its Secret, and no name or glob", i))
		}
		if proxy, err := url.Parse(cluster.ProxyURL); cluster.ProxyURL != "" && (err != nil || proxy.Host == "") {
			problems = append(problems, fmt.Errorf("cloudIdentity.clusters[%d].proxyUrl is not a URL", i))
		}
	}
	return errors.Join(problems...)
}
