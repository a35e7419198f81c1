package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
)

const (
	localName   = "in-cluster"
	localServer = "https://kubernetes.default.svc"
)

// entry is one cluster that Argo CD or the user has named.
type entry struct {
	// The first of each names it in reports.
	names, servers []string
	local          bool
	secret         *argoSecret
	// context is the kubeconfig context that reaches it, in place of the Secret's credentials.
	context string
	// problem is set for a destination that means no one cluster.
	problem string

	once    sync.Once
	cluster *Cluster
}

func first(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[0]
}

// directory resolves destinations as Argo CD does. It never guesses: a wrong cluster is worse than none.
type directory struct {
	entries []*entry
	// whyUnknown ends the sentence about a destination that is not found.
	whyUnknown string

	mu     sync.Mutex
	strays map[Destination]*entry
}

func newDirectory(secrets []argoSecret, contexts map[string]string, whyUnknown string) *directory {
	local := &entry{servers: []string{localServer}, local: true}
	d := &directory{entries: []*entry{local}, whyUnknown: whyUnknown, strays: map[Destination]*entry{}}
	for _, secret := range secrets {
		server := normalServer(secret.data["server"])
		if server == "" {
			continue
		}
		e := d.byServer(server)
		if e == nil {
			e = &entry{servers: []string{server}}
			d.entries = append(d.entries, e)
		}
		e.names = append(e.names, cmp.Or(secret.data["name"], server))
		e.secret = cmp.Or(e.secret, &secret)
	}
	if len(local.names) == 0 {
		local.names = []string{localName}
	}
	// Known clusters come first, so that an unknown name for the same context joins one of them.
	for _, known := range []bool{true, false} {
		for _, key := range slices.Sorted(maps.Keys(contexts)) {
			if destination := destinationOf(key); (len(d.matches(destination)) > 0) == known {
				d.mapContext(destination, contexts[key])
			}
		}
	}
	return d
}

func destinationOf(key string) Destination {
	if strings.Contains(key, "://") {
		return Destination{Server: normalServer(key)}
	}
	return Destination{Name: key}
}

func (d *directory) mapContext(destination Destination, context string) {
	if matches := d.matches(destination); len(matches) > 0 {
		if len(matches) == 1 {
			matches[0].context = context
			matches[0].local = context == localName
		}
		return
	}
	at := slices.IndexFunc(d.entries, func(e *entry) bool { return e.context == context || e.local && context == localName })
	if at < 0 {
		at, d.entries = len(d.entries), append(d.entries, &entry{context: context})
	}
	if e := d.entries[at]; destination.Name != "" {
		e.names = append(e.names, destination.Name)
	} else {
		e.servers = append(e.servers, destination.Server)
	}
}

// normalServer drops a final slash and any credentials, and gives Argo CD's own cluster one address.
func normalServer(server string) string {
	server = strings.TrimRight(strings.TrimSpace(server), "/")
	address, err := url.Parse(server)
	if err != nil {
		return server
	}
	switch strings.TrimSuffix(address.Host, ":443") + address.Path {
	case "kubernetes.default.svc", "kubernetes.default.svc.cluster.local":
		return localServer
	}
	if address.User == nil {
		return server
	}
	address.User = nil
	return address.String()
}

func (d *directory) byServer(server string) *entry {
	for _, e := range d.entries {
		if slices.Contains(e.servers, server) {
			return e
		}
	}
	return nil
}

func (d *directory) matches(destination Destination) []*entry {
	var matches []*entry
	for _, e := range d.entries {
		if slices.Contains(e.servers, destination.Server) || slices.Contains(e.names, destination.Name) {
			matches = append(matches, e)
		}
	}
	return matches
}

// cluster gives the one Cluster of a destination. The first time, open makes it from its entry.
func (d *directory) cluster(destination Destination, open func(*entry) *Cluster) *Cluster {
	destination.Server = normalServer(destination.Server)
	e := d.resolve(destination)
	e.once.Do(func() {
		if e.problem != "" {
			e.cluster = e.newCluster(e.problem)
		} else {
			e.cluster = open(e)
		}
	})
	e.cluster.answersTo(destination)
	return e.cluster
}

func (e *entry) newCluster(problem string) *Cluster {
	return &Cluster{
		Name: cmp.Or(first(e.names), first(e.servers)), Server: first(e.servers),
		Problem: problem, SkipReconcile: e.secret != nil && e.secret.skipReconcile,
	}
}

func (d *directory) resolve(destination Destination) *entry {
	matches := d.matches(destination)
	stray := &entry{names: []string{cmp.Or(destination.Name, destination.Server)}, servers: []string{destination.Server}}
	switch {
	case destination == Destination{}:
		stray.names, stray.problem = []string{"(no destination)"}, "the destination has neither a server nor a name"
	case destination.Name != "" && destination.Server != "":
		stray.names, stray.servers = []string{destination.Name + " or " + destination.Server}, nil
		stray.problem = "the destination has both a server and a name, which Argo CD refuses"
	case len(matches) == 1 && matches[0].local:
		return d.entries[0]
	case len(matches) == 0 && destination.Name == localName:
		// A Secret has renamed it. An Argo CD before 3.3 refuses the old name, and says so in the Application's status.
		return d.entries[0]
	case len(matches) == 1:
		return matches[0]
	case len(matches) > 1:
		stray.problem = fmt.Sprintf("%d clusters have the name %s, so the destination is ambiguous", len(matches), destination.Name)
	default:
		stray.problem = fmt.Sprintf("the cluster %s %s", stray.names[0], d.whyUnknown)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.strays[destination] = cmp.Or(d.strays[destination], stray)
	return d.strays[destination]
}
