// Package archive keeps each run as evidence, in a folder or a bucket: its files, and a signed manifest that links to
// the run before. Nothing is overwritten, and only retention removes anything. docs/archive.md specifies the format.
package archive

import (
	"context"
	"crypto/ed25519"
	"errors"
	"io"
	"log/slog"
	"time"

	"github.com/driftaudit/driftaudit/audit/result"
)

// Config is the archive section of the config file.
type Config struct {
	// Location is a folder, or a URL such as s3://bucket/prefix, gs://bucket/prefix or azblob://container/prefix.
	Location string `json:"location,omitempty"`
	// SigningKeyFile holds the Ed25519 private key that signs manifests, receipts and retention records.
	SigningKeyFile string `json:"signingKeyFile,omitempty"`
	// RetentionDays lets Prune remove the files of older runs. Zero keeps all. It needs a signing key.
	RetentionDays int `json:"retentionDays,omitempty"`
}

// Validate says what is wrong with the config, without touching a file or the network. The zero value is valid.
func (c Config) Validate() error { return nil }

// Archive is one archive. It is safe for concurrent use, also by several processes, and needs no closing.
type Archive struct{}

var errPending = errors.New("not built yet")

// Open reads the signing key and prepares the storage. It creates nothing. log may be nil.
func Open(ctx context.Context, config Config, log *slog.Logger) (*Archive, error) {
	return nil, errPending
}

// Location is the folder or URL, without the URL's parameters.
func (a *Archive) Location() string { return "" }

// The names of a run's files that readers look for.
const (
	ReportJSON = "report.json"
	ReportHTML = "report.html"
	ReportXLSX = "report.xlsx"
	// Inputs holds the inputs of a run that had no shards. See also Part.File and Run.InputFiles.
	Inputs = "inputs.jsonl.gz"
)

// File is one file of a run. Its name has only letters, digits, dots, dashes and underscores.
type File struct {
	Name string
	// Write is called once.
	Write func(io.Writer) error
}

// Schedule says when the job is meant to run, so that Verify can report the runs that are missing.
type Schedule struct {
	Cron     string `json:"cron"`
	TimeZone string `json:"timeZone,omitempty"`
}

// Entry is a run to add. It has either a Result, with ReportJSON among its Files, or a Failure.
type Entry struct {
	Result *result.Result
	// Failure is why there is no result.
	Failure error
	Files   []File
	// Baseline is the run that Result was reviewed against, if it came from this archive.
	Baseline *Run
	Schedule Schedule
	// Started, Finished and ToolVersion default to the result's, and the times then to now.
	Started, Finished time.Time
	ToolVersion       string
	// Image is the container image that ran, where it is known.
	Image string
}

// Add stores a run, under the next free number. After an error the archive is as it was, but for harmless debris.
func (a *Archive) Add(ctx context.Context, entry Entry) (*Run, error) { return nil, errPending }

// Baseline gives the newest run that has an intact result, and that result; or nils if there is none.
func (a *Archive) Baseline(ctx context.Context) (*Run, *result.Result, error) {
	return nil, nil, errPending
}

// Prune removes the files of the runs that are older than Config.RetentionDays at now, after it has stored a signed
// record of them. It gives their numbers. With no retention set it does nothing.
func (a *Archive) Prune(ctx context.Context, now time.Time) ([]int, error) { return nil, errPending }

// Probe tries to list, write and read, and that the storage refuses to overwrite. It leaves nothing that Verify minds.
func (a *Archive) Probe(ctx context.Context) error { return errPending }

// Run is one archived run.
type Run struct {
	Manifest Manifest
	// Digest is the SHA-256 of the manifest, in hex.
	Digest string
}

// Manifest describes a run.
type Manifest struct {
	Number  int
	Failure string
	// Files gives each file's SHA-256 by its name.
	Files map[string]string
}

// OpenRun opens a run by the path or URL of its folder, by ARCHIVE/runs/NUMBER, or by ARCHIVE for the newest result.
func OpenRun(ctx context.Context, location string) (*Run, error) { return nil, errPending }

// Location is the path or URL of the run's folder.
func (r *Run) Location() string { return "" }

// Read hands one of the run's files to read. It fails if the file does not match the manifest, so use nothing that
// read saw unless Read returns nil. For a name that the manifest does not list, the error is fs.ErrNotExist.
func (r *Run) Read(ctx context.Context, name string, read func(io.Reader) error) error {
	return errPending
}

// InputFiles names the files with the run's inputs: one, or one for each shard.
func (r *Run) InputFiles() []string { return nil }

// Result reads the run's report.json.
func (r *Run) Result(ctx context.Context) (*result.Result, error) { return nil, errPending }

// ErrGone means that a run's files are not here: retention removed them, or one run's folder was copied alone.
var ErrGone = errors.New("the run's files are no longer there")

// Baseline reads the result that this run was reviewed against. It is nil if there was none; see also ErrGone.
func (r *Run) Baseline(ctx context.Context) (*result.Result, error) { return nil, errPending }

// GenerateKey writes a new Ed25519 key pair as PEM, and gives its id. It overwrites no file.
func GenerateKey(privateFile, publicFile string) (id string, err error) { return "", errPending }

// ReadPublicKeys reads every public key in the PEM files.
func ReadPublicKeys(files ...string) ([]ed25519.PublicKey, error) { return nil, errPending }

// VerifyOptions says whom to trust.
type VerifyOptions struct {
	// PublicKeys are all the keys that have signed this archive. With any, whatever none of them signed is a problem.
	PublicKeys []ed25519.PublicKey
	// SignedFrom is the number of the first signed run, for an archive that began without a key.
	SignedFrom int
	// Digests are manifest digests known from elsewhere, such as a mail. Each must be in the archive.
	Digests []string
	// Now ends the last gap in the schedule. It defaults to the clock.
	Now time.Time
}

// Verification is what Verify found. The archive is intact if there are no Problems.
type Verification struct {
	Problems []Problem `json:"problems"`
	Gaps     []Gap     `json:"gaps"`
}

// Problem is a sign of damage or tampering.
type Problem struct{}

// Gap is a stretch of time in which an audit was due and none succeeded.
type Gap struct{}

// WriteText writes all of it for a person.
func (v *Verification) WriteText(w io.Writer) error { return errPending }

// Verify checks every hash, signature and link. An error means that it could not look, or that there is no archive.
func (a *Archive) Verify(ctx context.Context, options VerifyOptions) (*Verification, error) {
	return nil, errPending
}

// IndexOptions says what an index page covers.
type IndexOptions struct {
	// From and To pick the runs that started at or after From, and before To. Zero is no bound.
	From, To time.Time
	// LinkBase is put before each link to a run's files. Leave it empty for a page saved at the top of the archive.
	LinkBase string
	// Verify says how the archive is verified for the page's statement about it.
	Verify VerifyOptions
}

// WriteIndex writes one HTML page for a period: its runs, their trend, and each finding from first seen to resolved.
func (a *Archive) WriteIndex(ctx context.Context, w io.Writer, options IndexOptions) error {
	return errPending
}

// PartsOptions says where the shards of one run meet.
type PartsOptions struct {
	// Location is a folder or URL, as for an archive. It may be the archive's own.
	Location string
	// RunID is the same for all shards of a run, and for no other run: the Job's name or UID.
	RunID string
	// Count is the number of shards. Where it is zero, Wait takes it from the parts that it finds.
	Count int
}

// Parts is the shared storage of one sharded run.
type Parts struct{}

// Part is what one shard gathered.
type Part struct {
	Index, Count int
}

// OpenParts prepares the storage. It creates nothing.
func OpenParts(ctx context.Context, options PartsOptions) (*Parts, error) { return nil, errPending }

// Put stores one shard's part, whole or not at all. Of a shard that was retried, the newest part counts.
func (p *Parts) Put(ctx context.Context, index int, write func(io.Writer) error) error {
	return errPending
}

// Wait gives the parts, in order, as soon as all are there; at the deadline, or when ctx ends, those that are.
func (p *Parts) Wait(ctx context.Context, deadline time.Time) ([]Part, error) { return nil, errPending }

// Remove deletes this run's parts, and those that other runs left more than a week ago.
func (p *Parts) Remove(ctx context.Context) error { return errPending }

// Read hands the part to read.
func (p Part) Read(ctx context.Context, read func(io.Reader) error) error { return errPending }

// File gives the part as one of a run's input files.
func (p Part) File(ctx context.Context) File { return File{} }
