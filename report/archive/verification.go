package archive

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/driftaudit/driftaudit/report/internal/present"
)

// Verification is what Verify found. The archive is intact if there are no Problems.
type Verification struct {
	// Runs counts the manifests in the chain. Failed and Retired give the numbers of those that record a failure, and
	// of those whose files retention removed.
	Runs    int   `json:"runs"`
	Failed  []int `json:"failed"`
	Retired []int `json:"retired"`
	// Files counts the runs' files that were hashed, and Receipts the mail receipts.
	Files    int `json:"files"`
	Receipts int `json:"receipts"`
	// Newest is the number of the newest run, and Digest that of its manifest.
	Newest int    `json:"newest"`
	Digest string `json:"digest"`
	// SignaturesChecked is false when no public key was given.
	SignaturesChecked bool      `json:"signaturesChecked"`
	Signers           []Signer  `json:"signers"`
	Problems          []Problem `json:"problems"`
	Gaps              []Gap     `json:"gaps"`
	// Notes tell of what interrupted runs left, which is harmless.
	Notes []string `json:"notes"`
}

// Signer is a stretch of runs that name the same key. KeyID is empty for unsigned ones.
type Signer struct {
	KeyID string `json:"keyId"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}

// String gives the stretch as one line.
func (s Signer) String() string {
	if s.KeyID == "" {
		return runRange(s.First, s.Last) + ": unsigned"
	}
	return runRange(s.First, s.Last) + ": key " + s.KeyID
}

// ProblemKind says what happened to a file.
type ProblemKind string

// The kinds of problem.
const (
	Altered   ProblemKind = "altered"
	Added     ProblemKind = "added"
	Removed   ProblemKind = "removed"
	Reordered ProblemKind = "reordered"
	// Untrusted is a document that none of the given keys signed.
	Untrusted ProblemKind = "untrusted"
)

// Problem is a sign of damage or tampering.
type Problem struct {
	// Run is zero for a file that belongs to none.
	Run int `json:"run,omitempty"`
	// File is a path in the archive.
	File   string      `json:"file"`
	Kind   ProblemKind `json:"kind"`
	Detail string      `json:"detail"`
}

// String gives the problem as one line, whatever the names in it hold.
func (p Problem) String() string {
	line := fmt.Sprintf("%s: %s: %s", p.File, p.Kind, p.Detail)
	if p.Run > 0 {
		line = fmt.Sprintf("run %d: %s", p.Run, line)
	}
	return present.Line(line)
}

// WriteText writes all of it for a person.
func (v *Verification) WriteText(w io.Writer) error {
	var text strings.Builder
	row := func(label, value string) { fmt.Fprintf(&text, "%-9s%s\n", label, present.Line(value)) }
	row("Checked", fmt.Sprintf("%s, %s, %s", present.Count(v.Runs, "run"), present.Count(v.Files, "file"), present.Count(v.Receipts, "mail receipt")))
	if v.Newest > 0 {
		row("Newest", fmt.Sprintf("run %d, digest %s", v.Newest, v.Digest))
	}
	for _, signer := range v.Signers {
		row("Signing", signer.String())
	}
	if len(v.Failed) > 0 {
		row("Failed", runList(v.Failed)+": recorded, with no result")
	}
	if len(v.Retired) > 0 {
		row("Retired", runList(v.Retired)+": files removed by retention")
	}
	for _, note := range v.Notes {
		row("Note", note)
	}
	for _, gap := range v.Gaps {
		row("Gap", gap.String())
	}
	for _, problem := range v.Problems {
		row("PROBLEM", problem.String())
	}
	_, err := fmt.Fprintf(w, "%s\n%s\n", text.String(), v.verdict())
	return err
}

func (v *Verification) verdict() string {
	switch {
	case len(v.Problems) > 0:
		return fmt.Sprintf("The archive is NOT intact: %s.", present.Count(len(v.Problems), "problem"))
	case v.SignaturesChecked:
		return "The archive is intact: hashes, chain and signatures agree."
	default:
		return "Hashes and chain agree. Signatures were not checked, since no public key was given."
	}
}

func runRange(first, last int) string {
	if first == last {
		return fmt.Sprintf("run %d", first)
	}
	return fmt.Sprintf("runs %d-%d", first, last)
}

// runList writes ascending numbers as "runs 1-3, 7".
func runList(numbers []int) string {
	if len(numbers) == 1 {
		return runRange(numbers[0], numbers[0])
	}
	var spans []string
	for i, number := range numbers {
		if i > 0 && number == numbers[i-1]+1 {
			first, _, _ := strings.Cut(spans[len(spans)-1], "-")
			spans[len(spans)-1] = first + "-" + strconv.Itoa(number)
		} else {
			spans = append(spans, strconv.Itoa(number))
		}
	}
	return "runs " + strings.Join(spans, ", ")
}
