package testforge

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// gitHub follows https://docs.github.com/rest/pulls/pulls.
func (f *Forge) gitHub() http.Handler {
	const pulls = "/api/v3/repos/" + Path + "/pulls"
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+pulls, func(w http.ResponseWriter, r *http.Request) {
		found, state := []object{}, cmp.Or(r.FormValue("state"), Open)
		for i, request := range slices.Backward(f.requests) {
			// A fork by the same owner has the same label.
			if pull := f.pull(i); r.FormValue("head") == "team:"+request.Head && (state == "all" || state == pull["state"]) {
				found = append(found, pull)
			}
		}
		answer(w, http.StatusOK, found)
	})
	routes.HandleFunc("POST "+pulls, func(w http.ResponseWriter, r *http.Request) {
		fields := fieldsOf(r)
		request := Request{Head: fields["head"], Base: fields["base"], Title: fields["title"], Body: fields["body"], State: Open}
		if fault := f.fault(request); fault != "" || f.hasOpen(request.Head) {
			answer(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"message": cmp.Or(fault, "A pull request already exists")}}})
			return
		}
		f.requests = append(f.requests, request)
		answer(w, http.StatusCreated, f.pull(len(f.requests)-1))
	})
	routes.HandleFunc("PATCH "+pulls+"/{number}", func(w http.ResponseWriter, r *http.Request) {
		number, _ := strconv.Atoi(r.PathValue("number"))
		fields, request := fieldsOf(r), &f.requests[number-1]
		request.Title, request.Body = cmp.Or(fields["title"], request.Title), cmp.Or(fields["body"], request.Body)
		request.Base, request.State = cmp.Or(fields["base"], request.Base), cmp.Or(fields["state"], request.State)
		answer(w, http.StatusOK, f.pull(number-1))
	})
	return routes
}

func (f *Forge) pull(i int) object {
	request := f.requests[i]
	pull := object{
		"id": 1000 + i, "number": i + 1, "state": request.State, "merged_at": nil, "title": request.Title, "body": request.Body,
		"html_url": fmt.Sprint(f.URL, "/", Path, "/pull/", i+1),
		"head":     object{"label": "team:" + request.Head, "ref": request.Head, "repo": object{"id": request.repositoryID()}},
		"base":     object{"label": "team:" + request.Base, "ref": request.Base, "repo": object{"id": Request{}.repositoryID()}},
	}
	if request.State == Merged {
		pull["state"], pull["merged_at"] = Closed, "2026-01-05T09:00:00Z"
	}
	return pull
}
