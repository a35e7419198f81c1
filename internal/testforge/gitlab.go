package testforge

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// gitLab follows https://docs.gitlab.com/api/merge_requests.
func (f *Forge) gitLab() http.Handler {
	mergeRequests := "/api/v4/projects/" + url.PathEscape(Path) + "/merge_requests"
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+mergeRequests, func(w http.ResponseWriter, r *http.Request) {
		found, state := []object{}, cmp.Or(r.FormValue("state"), "all")
		for i, request := range slices.Backward(f.requests) {
			if one := f.mergeRequest(i); r.FormValue("source_branch") == request.Head && (state == "all" || state == one["state"]) {
				found = append(found, one)
			}
		}
		answer(w, http.StatusOK, found)
	})
	routes.HandleFunc("POST "+mergeRequests, func(w http.ResponseWriter, r *http.Request) {
		fields := fieldsOf(r)
		request := Request{Head: fields["source_branch"], Base: fields["target_branch"], Title: fields["title"], Body: fields["description"], State: Open}
		switch fault := f.fault(request); {
		case fault != "":
			refuse(w, http.StatusBadRequest, fault)
		case f.hasOpen(request.Head):
			answer(w, http.StatusConflict, object{"message": []string{"Another open merge request already exists for this source branch"}})
		default:
			f.requests = append(f.requests, withQuickActions(request))
			answer(w, http.StatusCreated, f.mergeRequest(len(f.requests)-1))
		}
	})
	routes.HandleFunc("PUT "+mergeRequests+"/{iid}", func(w http.ResponseWriter, r *http.Request) {
		iid, _ := strconv.Atoi(r.PathValue("iid"))
		fields, request := fieldsOf(r), f.requests[iid-1]
		request.Title, request.Body = cmp.Or(fields["title"], request.Title), cmp.Or(fields["description"], request.Body)
		request.Base = cmp.Or(fields["target_branch"], request.Base)
		f.requests[iid-1] = withQuickActions(request)
		answer(w, http.StatusOK, f.mergeRequest(iid-1))
	})
	return routes
}

func withQuickActions(request Request) Request {
	if strings.Contains("\n"+request.Body, "\n/close") {
		request.State = Closed
	}
	return request
}

func (f *Forge) mergeRequest(i int) object {
	request := f.requests[i]
	return object{
		"id": 1000 + i, "iid": i + 1, "state": strings.Replace(request.State, Open, "opened", 1), "title": request.Title, "description": request.Body,
		"web_url": fmt.Sprint(f.URL, "/", Path, "/-/merge_requests/", i+1), "source_branch": request.Head, "target_branch": request.Base,
		"source_project_id": request.repositoryID(), "target_project_id": Request{}.repositoryID(),
	}
}
