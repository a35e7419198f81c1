package argoversion

// Tools are the releases of Helm and Kustomize in Argo CD's image.
type Tools struct {
	Helm, Kustomize string
	// HelmKubernetes is the minor version of Kubernetes that this Helm was built with, which decides the APIs that it knows.
	HelmKubernetes int
}

// bundles says from which release on the image holds which tools, oldest first.
var bundles = []struct {
	since Version
	Tools
}{
	{Version{2, 14, 0}, Tools{"3.16.3", "5.4.3", 31}},
	{Version{3, 0, 0}, Tools{"3.17.1", "5.6.0", 32}},
	{Version{3, 1, 0}, Tools{"3.18.4", "5.7.0", 33}},
	{Version{3, 3, 0}, Tools{"3.19.4", "5.8.0", 34}},
	{Version{3, 3, 3}, Tools{"3.19.4", "5.8.1", 34}},
	{Version{3, 5, 0}, Tools{"4.2.1", "5.8.1", 36}},
	{Version{3, 6, 0}, Tools{"4.3.1", "5.8.3", 37}},
	{Version{3, 6, 2}, Tools{"4.3.2", "5.8.3", 37}},
	{Version{3, 6, 5}, Tools{"4.3.3", "5.8.3", 37}},
}

// Tools gives what the release bundles.
func (v Version) Tools() Tools {
	tools := bundles[0].Tools
	for _, bundle := range bundles {
		if v.Has(bundle.since) {
			tools = bundle.Tools
		}
	}
	return tools
}
