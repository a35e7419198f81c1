package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var hexDigest = regexp.MustCompile(`^[0-9a-f]{64}$`)

func (v *verifier) checkChain(ctx context.Context, keys []string) error {
	var numbers []int
	for _, key := range keys {
		if number, ok := chainNumber(key); ok {
			numbers = append(numbers, number)
		} else {
			v.report(0, key, Added, "that is no name for a run's manifest")
		}
	}
	slices.Sort(numbers)
	for _, number := range numbers {
		if first := v.found.Newest + 1; number > first {
			v.report(first, chainKey(first), Removed, fmt.Sprintf("the chain lacks %s", runRange(first, number-1)))
		}
		data, err := v.readAll(ctx, chainKey(number))
		if err != nil {
			return err
		}
		v.found.Newest, v.digests[number] = number, digestOf(data)
		v.checkEntry(number, data)
	}
	slices.SortStableFunc(v.runs, func(a, b *Run) int { return cmp.Compare(a.Manifest.Number, b.Manifest.Number) })
	v.checkSigningBegan()
	return nil
}

func (v *verifier) checkEntry(number int, data []byte) {
	key := chainKey(number)
	run, err := v.decodeRun(data)
	if err != nil {
		v.suspect[number] = true
		v.report(number, key, Altered, "it is "+err.Error())
		return
	}
	if !v.checkSignature(number, key, run.envelope, number < v.options.SignedFrom) {
		v.suspect[number] = true
	}
	run.data, run.envelope.signed = nil, nil // Years of manifests need not stay in memory twice more.
	v.runs = append(v.runs, run)

	before, linked := v.digests[number-1]
	switch {
	case run.Manifest.Number != number:
		v.suspect[number] = true
		v.report(number, key, Reordered, fmt.Sprintf("it holds the manifest of run %d", run.Manifest.Number))
	case v.suspect[number] || v.suspect[number-1]:
	case number == 1 && run.Manifest.Previous != "":
		v.report(number, key, Altered, "it is the first run, yet it links to one before")
	case linked && run.Manifest.Previous != before:
		v.suspect[number-1] = true
		v.report(number-1, chainKey(number-1), Altered, fmt.Sprintf("it is not the manifest that run %d links to", number))
	}
}

// checkSigningBegan refuses a SignedFrom that would excuse every run, since only a signed run vouches for those before it.
func (v *verifier) checkSigningBegan() {
	if from := v.options.SignedFrom; v.found.SignaturesChecked && from > v.found.Newest {
		v.report(from, chainKey(from), Removed, "it was given as the first signed run, but the chain ends before it")
	}
}

func (v *verifier) checkRetention(ctx context.Context, keys []string) error {
	for _, key := range keys {
		var record retentionRecord
		e, ok, err := v.readRecord(ctx, key, &record)
		switch {
		case err != nil:
			return err
		case !ok:
		case e.KeyID == "":
			v.report(0, key, Untrusted, "it is not signed")
		case v.checkSignature(0, key, e, false):
			for _, run := range record.Runs {
				if v.checkWitness(key, run.Number, run.Digest) {
					v.retired[run.Number] = true
				}
			}
		}
	}
	return nil
}

func (v *verifier) checkReceipts(ctx context.Context, keys []string) error {
	for _, key := range keys {
		var receipt Receipt
		e, ok, err := v.readRecord(ctx, key, &receipt)
		switch {
		case err != nil:
			return err
		case !ok:
		case !strings.HasPrefix(key, receipt.keyPrefix()):
			v.report(receipt.Run, key, Altered, "its name and its content disagree")
		case v.checkSignature(receipt.Run, key, e, receipt.Run < v.options.SignedFrom):
			if receipt.Run == 0 || v.checkWitness(key, receipt.Run, receipt.Digest) {
				v.receipts = append(v.receipts, receipt)
			}
		}
	}
	return nil
}

// readRecord reads a receipt or a retention record, and reports one that is damaged.
func (v *verifier) readRecord(ctx context.Context, key string, body document) (e envelope, ok bool, err error) {
	e, err = v.readDocument(ctx, key, body)
	if errors.Is(err, errDamaged) {
		v.report(0, key, Altered, "it is "+err.Error())
		return e, false, nil
	}
	return e, err == nil, err
}

// checkWitness reports whether the chain has a run as another file remembers it. That can show the loss of the newest
// runs, which the chain alone cannot.
func (v *verifier) checkWitness(witness string, number int, digest string) bool {
	inChain, ok := v.digests[number]
	switch {
	case inChain == digest && ok:
		return true
	case v.suspect[number] || !ok && number < v.found.Newest:
	case !ok:
		v.report(number, chainKey(number), Removed, witness+" tells of this run")
	default:
		v.report(number, chainKey(number), Altered, "it is not the manifest that "+witness+" tells of")
	}
	v.suspect[number] = true
	return false
}

func (v *verifier) checkKnownDigests() error {
	inChain := slices.Collect(maps.Values(v.digests))
	for _, given := range v.options.Digests {
		digest := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(given)), "sha256:")
		if !hexDigest.MatchString(digest) {
			return fmt.Errorf("%q is no digest: give the 64 hex digits that a mail shows", given)
		}
		if !slices.Contains(inChain, digest) {
			v.report(0, chainDir, Removed, "no manifest has the digest "+digest)
		}
	}
	return nil
}
