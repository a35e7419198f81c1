// Package pullrequest pushes a change to a branch of its own, and opens or updates a pull request for it on GitHub,
// GitLab or Gitea.
package pullrequest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
)

// undoTimeout bounds the cleaning up after a failure, which goes on when the run is stopped.
const undoTimeout = 30 * time.Second

// Change is one commit to propose.
type Change struct {
	// ID names the branch. The same ID in a later run means the same request.
	ID string
	// RepoURL and TargetRevision are as in an Application's source. Base is the commit that the change was tried on.
	RepoURL, TargetRevision, Base string
	// Title and Text are plain text, and may come from anyone.
	Title, Text string
	// Files holds the new content of each file, by its path in the repository.
	Files map[string][]byte
}

// Action is what came of a Change.
type Action string

// The actions.
const (
	Opened    Action = "opened"
	Updated   Action = "updated"
	Unchanged Action = "up to date"
	// LeftClosed says that a person closed its request without merging it.
	LeftClosed Action = "left closed"
)

// Outcome says what was done, and where the request is.
type Outcome struct {
	Action Action
	URL    string
}

type state int

const (
	open state = iota + 1
	merged
	closed
)

// request is a pull request. The zero value is none.
type request struct {
	number     int
	state      state
	title, url string
}

// proposal is what a request is to say.
type proposal struct{ head, base, title, body string }

// forge is one server's API. A repository is given by its path, such as "team/fleet".
type forge interface {
	// requests gives those from one branch of the repository itself, and none from a fork.
	requests(ctx context.Context, repository, head string) ([]request, error)
	create(ctx context.Context, repository string, p proposal) (request, error)
	update(ctx context.Context, repository string, number int, p proposal) error
}

var validID = regexp.MustCompile(`^[0-9A-Za-z][0-9A-Za-z-]*$`)

// Propose opens a request for the change, or brings the open one up to date. After an error the repository is as it
// was, unless the error says otherwise.
func (c *Client) Propose(ctx context.Context, change Change) (Outcome, error) {
	if !validID.MatchString(change.ID) || len(change.Files) == 0 {
		return Outcome{}, fmt.Errorf("the change %q has no valid ID, or no file", change.ID)
	}
	host, repository, err := c.hostOf(change.RepoURL)
	if err != nil {
		return Outcome{}, err
	}
	outcome, err := (&attempt{host: host, repository: repository, change: change}).run(ctx)
	if err != nil {
		return Outcome{}, host.present(repository, err)
	}
	return outcome, nil
}

// attempt is one change on its way to one repository.
type attempt struct {
	*host
	repository string
	change     Change
}

func (a *attempt) branch() string { return branchPrefix + a.change.ID }

func (a *attempt) latest(ctx context.Context) (request, error) {
	requests, err := a.forge.requests(ctx, a.repository, a.branch())
	if i := slices.IndexFunc(requests, func(r request) bool { return r.state == open }); i >= 0 {
		return requests[i], err
	}
	return slices.MaxFunc(append(requests, request{}), func(a, b request) int { return cmp.Compare(a.number, b.number) }), err
}

func (a *attempt) run(ctx context.Context) (Outcome, error) {
	existing, err := a.latest(ctx)
	if err != nil || existing.state == closed {
		return Outcome{LeftClosed, existing.url}, err
	}
	remote, err := a.openRemote(ctx, a.repository)
	if err != nil {
		return Outcome{}, err
	}
	base, err := remote.branchAt(a.change.TargetRevision, a.change.Base)
	if err != nil {
		return Outcome{}, err
	}
	before := remote.tip(a.branch())
	if err := remote.fetch(ctx, remote.tip(base), before); err != nil {
		return Outcome{}, err
	}
	commit, err := newCommit(remote.objects, a.change, base)
	if err != nil {
		return Outcome{}, err
	}
	if !before.IsZero() {
		switch digest, ours := digestOfOurs(remote.objects, before); {
		case !ours:
			return Outcome{}, fmt.Errorf("someone else has pushed to %s, so it is left as it is. Merge or close its request, and delete the branch", a.branch())
		case digest == commit.digest && existing.state == open:
			return Outcome{Unchanged, existing.url}, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return Outcome{}, context.Cause(ctx)
	}
	// A push that is cut off may still arrive, and then needs its request or its undoing.
	if err := remote.push(context.WithoutCancel(ctx), a.branch(), before, commit.hash, commit.objects); err != nil {
		return Outcome{}, fmt.Errorf("%s could not be pushed: %w", a.branch(), err)
	}
	outcome, err := a.publish(ctx, existing, proposal{a.branch(), base, titleOf(a.change, existing.title), bodyOf(a.change)})
	if err != nil {
		return a.takeBack(ctx, err, existing, func(ctx context.Context) error { return remote.push(ctx, a.branch(), commit.hash, before, nil) })
	}
	return outcome, nil
}

func (a *attempt) publish(ctx context.Context, existing request, p proposal) (Outcome, error) {
	if existing.state == open {
		return Outcome{Updated, existing.url}, a.forge.update(ctx, a.repository, existing.number, p)
	}
	created, err := a.forge.create(ctx, a.repository, p)
	return Outcome{Opened, created.url}, err
}

// takeBack undoes the push. A request whose answer was lost may exist all the same: deleting its branch would close
// it, and it would never be opened again.
func (a *attempt) takeBack(ctx context.Context, failure error, existing request, undo func(context.Context) error) (Outcome, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	if existing.state != open && !errors.Is(failure, errTokenRefused) {
		switch found, err := a.latest(ctx); {
		case err != nil:
			return Outcome{}, fmt.Errorf("%w. Whether the request was opened is not known, so %s stays for the next run to finish", failure, a.branch())
		case found.state == open:
			return Outcome{Opened, found.url}, nil
		}
	}
	if err := undo(ctx); err != nil {
		return Outcome{}, fmt.Errorf("%w. The push to %s could not be taken back: %w", failure, a.branch(), err)
	}
	return Outcome{}, fmt.Errorf("%w. The push to %s was taken back", failure, a.branch())
}

func short(hash plumbing.Hash) string { return hash.String()[:7] }
