package archive

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"
)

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

// verifier gathers what is known of one archive while it is checked.
type verifier struct {
	*Archive
	options VerifyOptions
	found   *Verification

	// digests has every entry of the chain, by the number in its name; runs has those that could be read, in order.
	digests map[int]string
	runs    []*Run
	// suspect marks the entries that are already reported, so that one change is told once.
	suspect  map[int]bool
	retired  map[int]bool
	receipts []Receipt
}

// Verify checks every hash, signature and link. An error means that it could not look, or that there is no archive.
func (a *Archive) Verify(ctx context.Context, options VerifyOptions) (*Verification, error) {
	v, err := a.verify(ctx, options)
	if err != nil {
		return nil, err
	}
	return v.found, nil
}

func (a *Archive) verify(ctx context.Context, options VerifyOptions) (*verifier, error) {
	options.Now = cmp.Or(options.Now, time.Now())
	v := &verifier{
		Archive: a, options: options, digests: map[int]string{}, suspect: map[int]bool{}, retired: map[int]bool{},
		found: &Verification{
			SignaturesChecked: len(options.PublicKeys) > 0,
			Failed:            []int{}, Retired: []int{}, Signers: []Signer{}, Problems: []Problem{}, Notes: []string{},
		},
	}
	if err := v.checkAll(ctx); err != nil {
		return nil, fmt.Errorf("verifying %s: %w", a.location, err)
	}
	v.summarise()
	return v, nil
}

func (v *verifier) checkAll(ctx context.Context) error {
	// The chain is listed last, so that it has every run that the rest mentions, even while a job is adding one.
	keys, total := map[string][]string{}, 0
	for _, dir := range []string{runsDir, receiptsDir, retentionDir, chainDir} {
		listed, err := v.store.List(ctx, dir)
		if err != nil {
			return err
		}
		keys[dir] = slices.DeleteFunc(listed, leftByFileManager)
		total += len(keys[dir])
	}
	if total == 0 {
		return errors.New("there is no archive here: it has neither runs/ nor chain/")
	}
	if err := v.checkChain(ctx, keys[chainDir]); err != nil {
		return err
	}
	if err := v.checkRetention(ctx, keys[retentionDir]); err != nil {
		return err
	}
	if err := v.checkReceipts(ctx, keys[receiptsDir]); err != nil {
		return err
	}
	if err := v.checkFolders(ctx, keys[runsDir]); err != nil {
		return err
	}
	return v.checkKnownDigests()
}

// leftByFileManager picks the files that merely looking at a copy of the archive adds to it.
func leftByFileManager(key string) bool {
	return slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, path.Base(key))
}

func (v *verifier) report(run int, file string, kind ProblemKind, detail string) {
	v.found.Problems = append(v.found.Problems, Problem{Run: run, File: file, Kind: kind, Detail: detail})
}

// checkSignature reports whether a document may be believed, and reports the problem if not.
func (v *verifier) checkSignature(run int, file string, e envelope, mayBeUnsigned bool) bool {
	if !v.found.SignaturesChecked || e.KeyID == "" && mayBeUnsigned {
		return true
	}
	signer := slices.IndexFunc(v.options.PublicKeys, func(key ed25519.PublicKey) bool { return keyID(key) == e.KeyID })
	switch {
	case e.KeyID == "":
		v.report(run, file, Untrusted, "it is not signed")
	case signer < 0:
		v.report(run, file, Untrusted, fmt.Sprintf("it names the key %s, which is not among those given", e.KeyID))
	case !ed25519.Verify(v.options.PublicKeys[signer], e.signed, e.signature):
		v.report(run, file, Altered, "its signature does not match it")
	default:
		return true
	}
	return false
}

func (v *verifier) summarise() {
	found := v.found
	found.Runs, found.Receipts, found.Digest = len(v.digests), len(v.receipts), v.digests[found.Newest]
	for _, run := range v.runs {
		number := run.Manifest.Number
		if run.Manifest.Audit == nil {
			found.Failed = append(found.Failed, number)
		}
		if v.retired[number] {
			found.Retired = append(found.Retired, number)
		}
		if last := len(found.Signers) - 1; last >= 0 && found.Signers[last].KeyID == run.envelope.KeyID {
			found.Signers[last].Last = number
		} else {
			found.Signers = append(found.Signers, Signer{KeyID: run.envelope.KeyID, First: number, Last: number})
		}
	}
	found.Gaps = gapsIn(v.runs, v.options.Now)
	slices.SortStableFunc(found.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Run, b.Run), cmp.Compare(a.File, b.File)) })
}
