package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/driftaudit/driftaudit/audit/internal/argoapi"
	"github.com/driftaudit/driftaudit/audit/internal/snapshot"
)

// tokenNotice is how long before a token expires the reports say so: two weekly mails.
const tokenNotice = 15 * 24 * time.Hour

// ArgoCDAPI says how to reach Argo CD's API. With a Server, Argo CD renders what cannot be rendered here.
type ArgoCDAPI struct {
	// Server is a URL, or HOST[:PORT] for HTTPS. Token needs only the right to get.
	Server, Token string
	// CA holds PEM certificates to trust beside the system's.
	CA string
	// Requests bounds those in flight: 4 by default.
	Requests int
	// Hosted also takes the Applications, projects and settings from the API, and reads the destinations by
	// ClusterContexts. That is done anyway where there is no cluster to read, or it has no Applications.
	Hosted bool
	// Settings holds the keys of argocd-cm and argocd-cmd-params-cm that a hosted Argo CD's API does not give.
	Settings map[string]string
}

func (a ArgoCDAPI) client() (*argoapi.Client, error) {
	return argoapi.New(argoapi.Options{Server: a.Server, Token: a.Token, CA: a.CA, Requests: a.Requests})
}

func (a Access) validateAPI() error {
	switch api := a.ArgoCDAPI; {
	case api.Hosted && len(a.Snapshots) > 0:
		return errors.New("give either --argocd-hosted or --snapshot")
	case api.Server != "":
		_, err := api.client()
		return err
	case api.Hosted:
		return errors.New("--argocd-hosted needs --argocd-server")
	}
	return nil
}

// connectAPI lets an API that is down cost only the Applications that need it, as a repository does. A token that is
// refused would stay so, and ends the run.
func (g *gatherer) connectAPI(ctx context.Context) error {
	if g.Access.ArgoCDAPI.Server == "" {
		return nil
	}
	client, err := g.Access.ArgoCDAPI.client()
	if err != nil {
		return optionsError{err}
	}
	g.api = &argoRenderer{client: client}
	if g.api.session, g.api.problem = client.Connect(ctx); errors.Is(g.api.problem, argoapi.ErrTokenRefused) {
		return g.api.problem
	}
	return nil
}

// readControlPlane opens the source, and reads the Applications and settings from it.
func (g *gatherer) readControlPlane(ctx context.Context) (plane *snapshot.ControlPlane, private *snapshot.Private, err error) {
	if err := g.connectAPI(ctx); err != nil {
		return nil, nil, err
	}
	if !g.Access.ArgoCDAPI.Hosted {
		if g.source, err = g.Access.open(g.masker, g.Log); err == nil {
			plane, private, err = g.source.ControlPlane(ctx)
		}
		elsewhere := errors.Is(err, snapshot.ErrNoApplications) || errors.Is(err, snapshot.ErrNoCluster)
		if err == nil && plane.Live && g.asksArgoCD() {
			plane.Version = cmp.Or(plane.Version, g.api.session.Version)
		}
		if !elsewhere || g.api == nil || len(g.Access.Snapshots) > 0 {
			return plane, private, err
		}
		g.Log.Info("Argo CD is taken to be hosted", "because", err)
	}
	if g.api.problem != nil {
		return nil, nil, errors.Join(err, g.api.problem)
	}
	hosted := snapshot.Hosted{API: g.api.client, Session: g.api.session, Settings: g.Access.ArgoCDAPI.Settings}
	g.source = snapshot.OpenHosted(g.Access.options(g.masker, g.Log), hosted)
	return g.source.ControlPlane(ctx)
}

func (g *gatherer) warnOfAPI() {
	switch api := g.api; {
	case api == nil:
	case api.problem != nil:
		g.warn(fmt.Sprintf("Argo CD could not be asked for renders: %s.", api.problem))
	case !api.session.Expiry.IsZero() && time.Until(api.session.Expiry) < tokenNotice:
		g.warn("The token for Argo CD's API expires on " + api.session.Expiry.Format(time.DateOnly) + ". Audits will then fail.")
	}
}
