package auditlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/driftaudit/driftaudit/audit/internal/auditlog/export"
	"github.com/driftaudit/driftaudit/internal/kube"
)

// filesAtOnce hides a bucket's latency, as an export has thousands of small files.
const filesAtOnce = 4

// ErrNoEvents says that a path was read to its end and is no audit log.
var ErrNoEvents = errors.New("holds no Kubernetes audit event")

// Name is how the log names an object.
type Name struct{ Group, Resource, Namespace, Name string }

// Query says which logs to read, and what to keep of them.
type Query struct {
	// Paths are files, folders, buckets' URLs, or "-" for Stdin.
	Paths []string
	Stdin io.Reader
	// Kinds holds the kind of each object whose events are wanted.
	Kinds map[Name]string
	// Mask masks a state of an object in place, as the live one was.
	Mask func(Name, kube.Content)
	// PseudonymKey, where set, has people's names replaced.
	PseudonymKey []byte
}

// Log is what was kept of some audit logs.
type Log struct {
	sources    []string
	pseudonyms pseudonyms
	tally
	otherFiles int
}

// Read streams the logs. What cannot be read is among the Log's problems; the errors are those that the user must mend.
func Read(ctx context.Context, query Query) (*Log, error) {
	log := &Log{pseudonyms: query.PseudonymKey, tally: newTally()}
	r := &reader{kinds: query.Kinds, collections: map[Name]bool{}, intake: intake{mask: query.Mask, pseudonyms: query.PseudonymKey}}
	for name := range query.Kinds {
		name.Name = ""
		r.collections[name] = true
	}
	for _, given := range query.Paths {
		s, err := sourceOf(given, query.Stdin)
		if err != nil {
			return nil, err
		}
		if slices.Contains(log.sources, s.name) {
			continue
		}
		log.sources = append(log.sources, s.name)
		if err := log.readSource(ctx, r, s); err != nil {
			return nil, err
		}
	}
	return log, nil
}

func (l *Log) readSource(ctx context.Context, r *reader, s source) error {
	files, err := s.files(ctx)
	if err != nil {
		l.failures = append(l.failures, failure{file: s.name, err: err})
		return nil //nolint:nilerr // It is kept as a failure, and the other sources are still read.
	}
	tallies := make(chan tally)
	go func() {
		var group errgroup.Group
		group.SetLimit(filesAtOnce)
		for _, f := range files {
			group.Go(func() error { tallies <- r.readFile(ctx, f); return nil })
		}
		_ = group.Wait() // Failures are in the tallies.
		close(tallies)
	}()
	read := newTally()
	for t := range tallies {
		if t.isOtherFile() {
			l.otherFiles++
		}
		read.add(t)
	}
	mayHaveEvents := slices.ContainsFunc(read.failures, func(f failure) bool { return !f.inContent })
	if len(read.clusters) == 0 && !mayHaveEvents {
		return noEvents(s.name, len(files), &read)
	}
	l.add(read)
	return nil
}

func noEvents(name string, files int, read *tally) error {
	hint := "give the API server's JSON lines, or an export from EKS, GKE, AKS or OpenShift"
	if problems := read.problems(); len(problems) > 0 {
		hint = problems[0]
	} else if files == 0 {
		hint = "it has no files"
	}
	return fmt.Errorf("the audit log %s %w: %s", name, ErrNoEvents, hint)
}

// reader is safe for concurrent use.
type reader struct {
	kinds       map[Name]string
	collections map[Name]bool
	intake      intake
}

func (r *reader) readFile(ctx context.Context, f file) tally {
	t := newTally()
	err := context.Cause(ctx)
	var stream io.ReadCloser
	if err == nil {
		stream, err = f.open(ctx)
	}
	if err != nil {
		t.failures = append(t.failures, failure{file: f.name, err: err})
		return t
	}
	defer stream.Close()
	source := &interruptible{ctx: ctx, source: stream}
	if err := export.Scan(source, func(entry *export.Entry) { r.take(&t, f.name, entry) }); err != nil {
		t.failures = append(t.failures, failure{file: f.name, err: err, inContent: !source.failed})
	}
	return t
}

func (r *reader) take(t *tally, file string, entry *export.Entry) {
	// A cut takes the times with it. The entry before is the best guess, and not good enough to name anyone.
	timeless := entry.Time.IsZero()
	if timeless {
		entry.Time = t.latest
	}
	if name, wanted := r.wants(entry); wanted {
		request, err := entry.Request()
		if err != nil {
			entry.Damage = cmp.Or(entry.Damage, export.Malformed)
		}
		if request.Outcome != export.Refused && (err != nil || timeless) {
			request.Outcome = export.Unknown
		}
		if event := r.intake.event(entry, request, name, r.kinds[name]); event != nil {
			t.keep(entry.Cluster, name, event)
		}
	}
	t.count(file, entry, timeless)
}

func (r *reader) wants(entry *export.Entry) (Name, bool) {
	if entry.Verb == "" {
		return Name{}, false
	}
	object := entry.Object
	name := Name{object.Group, object.Resource, object.Namespace, object.Name}
	if entry.Verb == export.DeleteCollection {
		name.Name = ""
		return name, r.collections[name]
	}
	return name, r.kinds[name] != ""
}
