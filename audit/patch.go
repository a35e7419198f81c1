package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/internal/check"
	"github.com/driftaudit/driftaudit/audit/internal/facts"
	"github.com/driftaudit/driftaudit/audit/internal/fix"
	"github.com/driftaudit/driftaudit/audit/internal/offer"
	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/mask"
)

// PatchOptions says which fixes to write as patches.
type PatchOptions struct {
	// Findings are IDs. With none, only the fixes that change nothing in a cluster are written.
	Findings []string
	// Adopt lets a patch declare in Git, for the Findings alone, what was changed in the cluster.
	Adopt bool
}

// Patch is one finding's fix, as a commit to one repository. It has been rendered and judged.
type Patch struct {
	Finding result.Finding
	// RepoURL and TargetRevision are as the Application has them, without credentials. The patch is made on Commit.
	RepoURL, TargetRevision, Commit string
	Subject, Body                   string
	Files                           []PatchedFile

	// context is how many unchanged lines can be shown around a change.
	context int
}

// PatchedFile is a file's whole content, before and after. Nothing in it is masked.
type PatchedFile struct {
	Path          string
	Before, After []byte
}

// Unpatched is a finding for which there is no patch.
type Unpatched struct {
	Finding result.Finding
	Reason  string
}

// MakePatches audits, and gives a patch for each wanted fix that is made in Git. It writes nothing.
func MakePatches(ctx context.Context, options Options, wanted PatchOptions) (patches []Patch, unpatched []Unpatched, err error) {
	if options.NoGit || options.Shard.Count > 1 {
		return nil, nil, optionsError{errors.New("patches need Git, and cannot be made in shards")}
	}
	_, err = gatherThen(ctx, options, func(g *gatherer) error {
		res, err := g.inputs.Judge()
		if err != nil {
			return err
		}
		if res.Run.Incomplete != "" {
			return errors.New("the audit did not end: " + res.Run.Incomplete)
		}
		findings, err := wanted.pick(res)
		if err != nil {
			return err
		}
		p := &patcher{gatherer: g, wanted: wanted, installation: facts.NewInstallation(g.inputs.snapshot, g.settings, g.Policy.tables(), g.entries)}
		for _, finding := range findings {
			var patch Patch
			if err := contained(func() (err error) { patch, err = p.patch(ctx, finding); return err }); err != nil {
				unpatched = append(unpatched, Unpatched{finding, mask.Text(err.Error())})
			} else {
				patches = append(patches, patch)
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, nil, err
	}
	return patches, unpatched, nil
}

// pick gives the findings that were named, or else all above info.
func (o PatchOptions) pick(res *result.Result) ([]result.Finding, error) {
	for _, id := range o.Findings {
		if !slices.ContainsFunc(res.Findings, func(f result.Finding) bool { return f.ID == id }) {
			return nil, optionsError{fmt.Errorf("there is no finding %q: it has ended, or its Application was not selected or could not be audited", id)}
		}
	}
	return slices.DeleteFunc(res.Findings, func(f result.Finding) bool {
		if len(o.Findings) == 0 {
			return f.Severity == result.Info
		}
		return !slices.Contains(o.Findings, f.ID)
	}), nil
}

// patcher makes patches while the repositories are open.
type patcher struct {
	*gatherer
	installation *facts.Installation
	wanted       PatchOptions
}

// subject is a finding with its evidence.
type subject struct {
	entry   *facts.Entry
	bench   *offer.Bench
	finding check.Finding
}

func (p *patcher) patch(ctx context.Context, reported result.Finding) (Patch, error) {
	entry := p.installation.EntryOf(string(reported.Application))
	switch {
	case entry == nil && reported.Rule != nil:
		return Patch{}, errors.New("a change of argocd-cm reaches every Application: try it with --what-if, and make it by hand")
	case entry == nil:
		return Patch{}, errNotInGit
	}
	app := p.installation.Examine(entry)
	for _, finding := range offer.Findings(app) {
		printed := finding.Print()
		if printed.Cluster, printed.Application = reported.Cluster, reported.Application; check.ID(printed) != reported.ID {
			continue
		}
		s := subject{entry, offer.NewBench(p.installation, entry, app), finding}
		change, err := p.choose(s, reported.ID)
		if err != nil {
			return Patch{}, err
		}
		patch, err := p.write(ctx, s, change)
		patch.Finding, patch.Subject, patch.Body = reported, subjectOf(reported, change), bodyOf(reported)
		return patch, err
	}
	return Patch{}, errNotInGit
}

var errNotInGit = errors.New("its fix is no edit that can be made in Git: see the report")

// choose gives the first fix that is made in Git and does not fail its trial. With --adopt, one that adopts comes first.
func (p *patcher) choose(s subject, id string) (fix.Change, error) {
	var changes []fix.Change
	problem := errNotInGit
	for _, edit := range s.finding.Fix.Edits {
		change := fix.ChangeOf(edit, s.bench.Site)
		// A patch is one repository's, and destroys nothing.
		if (change.Manifest == nil) == (change.Application == nil) || change.Warning != "" {
			continue
		}
		// A change to a manifest is judged by its render, which also tells whom it reaches.
		if change.Application != nil {
			if failure := s.bench.Try(s.finding, change).Failure; failure != "" {
				problem = errors.New(failure)
				continue
			}
		}
		changes = append(changes, change)
	}
	if len(changes) == 0 {
		return fix.Change{}, problem
	}
	change, named := changes[0], len(p.wanted.Findings) > 0
	if adoption := slices.IndexFunc(changes, func(c fix.Change) bool { return c.Consent == fix.Adoption }); adoption >= 0 && p.wanted.Adopt && named {
		change = changes[adoption]
	}
	switch {
	case mask.Masked(fmt.Sprint(change.Manifest, change.Application)):
		return change, errors.New("it has a masked value, which is never written into Git")
	case change.Consent == fix.Adoption && (!named || !p.wanted.Adopt):
		return change, fmt.Errorf("the patch would declare in Git what the cluster has: ask for it with --finding %s --adopt", id)
	case change.Consent == fix.Named && !named:
		return change, fmt.Errorf("the patch would change what Argo CD does: ask for it with --finding %s", id)
	}
	return change, nil
}

func subjectOf(finding result.Finding, change fix.Change) string {
	what := string(finding.Application)
	if finding.Resource != nil && change.Application == nil {
		what = finding.Resource.Kind + " " + finding.Resource.Name
	}
	switch change.Consent {
	case fix.Adoption:
		return oneLine("Declare what the cluster has in " + what)
	case fix.Harmless:
		return oneLine("Write " + what + " as the cluster stores it")
	default:
		return oneLine("Fix " + finding.Check + " in " + what)
	}
}

// bodyOf starts each line with a word of its own, as git am takes some beginnings for the end of the message.
func bodyOf(finding result.Finding) string {
	var body strings.Builder
	for _, part := range [][2]string{{"What", finding.Summary}, {"Why", finding.Why}, {"Fix", finding.Fix.Text}, {"Take care", finding.Fix.Warning}} {
		if part[1] != "" {
			fmt.Fprintf(&body, "%s: %s\n\n", part[0], oneLine(part[1]))
		}
	}
	fmt.Fprintf(&body, "Application: %s\nFinding: %s (%s)\n", oneLine(string(finding.Application)), finding.ID, finding.Check)
	return body.String()
}
