package argoapi

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

const (
	versionRoute      = "/api/version"
	userRoute         = "/api/v1/session/userinfo"
	mayGetAllRoute    = "/api/v1/account/can-i/applications/get/*/*"
	settingsRoute     = "/api/v1/settings"
	applicationsRoute = "/api/v1/applications"
	projectsRoute     = "/api/v1/projects"
	clustersRoute     = "/api/v1/clusters"
)

// Some of Argo CD's GETs write. refresh= annotates the Application; managed-resources, resource and resource-tree do so
// on a cache miss; noCache= replaces the render that the controller compares with. Each can start an auto-sync.
var (
	plainRoutes = []string{versionRoute, userRoute, mayGetAllRoute, settingsRoute, applicationsRoute, projectsRoute, clustersRoute}

	manifestsRoute      = regexp.MustCompile(`^/api/v1/applications/[a-z0-9][a-z0-9.-]*/manifests$`)
	manifestsParameters = []string{"appNamespace", "revision", "revisions", "sourcePositions"}
)

// guard is the only way out to the API. It adds the token to what is on the list, and refuses all else.
type guard struct {
	base  *url.URL
	token string
	next  http.RoundTripper
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet || !g.allows(request.URL) {
		return nil, fmt.Errorf("refusing to %s %s: it is not among the routes that are known only to read", request.Method, request.URL.Path)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+g.token)
	request.Header.Set("User-Agent", "driftaudit")
	return g.next.RoundTrip(request)
}

func (g guard) allows(address *url.URL) bool {
	route, below := strings.CutPrefix(address.Path, g.base.Path)
	atHome := below && address.Scheme == g.base.Scheme && address.Host == g.base.Host
	query, err := url.ParseQuery(address.RawQuery)
	if !atHome || err != nil {
		return false
	}
	if !manifestsRoute.MatchString(route) {
		return slices.Contains(plainRoutes, route) && len(query) == 0
	}
	for _, name := range manifestsParameters {
		query.Del(name)
	}
	return len(query) == 0
}
