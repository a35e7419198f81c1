package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftaudit/driftaudit/internal/kube"
	"github.com/driftaudit/driftaudit/internal/textfile"
)

// query is one list of one kind.
type query struct {
	kind          schema.GroupVersionKind
	resource      string
	namespace     string
	name          string
	labels        string
	metadataOnly  bool
	firstItemOnly bool
	unownedOnly   bool
	// take masks and compacts each object as it arrives.
	take func(kube.Content) (*kube.Object, error)
}

func (q query) path() string {
	prefix := path.Join("/apis", q.kind.Group)
	if q.kind.Group == "" {
		prefix = "/api"
	}
	if q.namespace == "" {
		return path.Join(prefix, q.kind.Version, q.resource)
	}
	return path.Join(prefix, q.kind.Version, "namespaces", url.PathEscape(q.namespace), q.resource)
}

func (q query) groupResource() schema.GroupResource {
	return schema.GroupResource{Group: q.kind.Group, Resource: q.resource}
}

func (q query) parameters(limit int, token string) url.Values {
	parameters := url.Values{"limit": {strconv.Itoa(limit)}}
	if q.name != "" {
		parameters.Set("fieldSelector", "metadata.name="+q.name)
	}
	if q.labels != "" {
		parameters.Set("labelSelector", q.labels)
	}
	if token != "" {
		parameters.Set("continue", token)
	}
	return parameters
}

func (q query) accept() string {
	if q.metadataOnly {
		return "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json"
	}
	return "application/json"
}

// page is a part of a list, or all of it.
type page struct {
	objects         []*kube.Object
	resourceVersion string
	next            string
}

// list reads every page. It gives all of the list or none of it.
func (c *client) list(ctx context.Context, q query) (page, error) {
	var all page
	limit, restarts := c.tuning.pageSize, 0
	if q.firstItemOnly {
		limit = 1
	}
	for {
		p, err := c.page(ctx, q, limit, all.next)
		switch {
		case statusOf(err) == http.StatusGone && restarts < maxRestarts:
			// The pages so far belong to a state that is gone. Longer pages make the next try quicker.
			all, limit, restarts = page{}, limit*2, restarts+1
			continue
		case err != nil:
			return page{}, err
		case p.next != "" && p.next == all.next:
			return page{}, errors.New("the server sends the same page again and again")
		}
		all = page{append(all.objects, p.objects...), p.resourceVersion, p.next}
		if p.next == "" || q.firstItemOnly {
			return all, nil
		}
	}
}

func (c *client) page(ctx context.Context, q query, limit int, token string) (page, error) {
	var p page
	err := c.retry(ctx, q.groupResource().String(), func(ctx context.Context) error {
		parameters := q.parameters(limit, token)
		err := c.get(ctx, q.path(), parameters, q.accept(), func(body io.Reader) (err error) {
			p, err = q.read(body)
			return err
		})
		if ctx.Err() != nil {
			limit = max(limit/10, 1) // A page of large objects may be too much for a slow link.
		}
		return err
	})
	return p, err
}

func (q query) read(body io.Reader) (page, error) {
	var p page
	apiVersion := q.kind.GroupVersion().String()
	list, err := textfile.List(body, func(content kube.Content) error {
		if kube.String(content, "metadata", "name") == "" {
			return errors.New("an item has no name")
		}
		if q.unownedOnly && len(kube.List(content, "metadata", "ownerReferences")) > 0 {
			return nil
		}
		if q.metadataOnly {
			content = kube.Content{"metadata": content["metadata"]}
		}
		content["apiVersion"], content["kind"] = apiVersion, q.kind.Kind
		object, err := q.take(content)
		p.objects = append(p.objects, object)
		return err
	})
	var placed *textfile.Error
	switch _, hasItems := list["items"]; {
	case errors.As(err, &placed):
		return p, placed.Err
	case err != nil:
		return p, err
	case !hasItems && !strings.HasSuffix(kube.String(list, "kind"), "List"):
		return p, fmt.Errorf("it is no list of %s", q.resource)
	}
	p.resourceVersion, p.next = kube.String(list, "metadata", "resourceVersion"), kube.String(list, "metadata", "continue")
	return p, nil
}
