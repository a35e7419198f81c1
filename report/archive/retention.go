package archive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"
)

// retentionRecord says which runs' folders retention removed. Their manifests stay in the chain.
type retentionRecord struct {
	Time          time.Time    `json:"time"`
	RetentionDays int          `json:"retentionDays"`
	Runs          []retiredRun `json:"runs"`
	// Unfinished are folders that never became a run.
	Unfinished []string `json:"unfinished,omitempty"`
}

type retiredRun struct {
	Number int    `json:"number"`
	Digest string `json:"digest"`
}

func (retentionRecord) documentKind() string { return "retention" }

// Prune removes the files of the runs that are older than Config.RetentionDays at now, after it has stored a signed
// record of them. It gives their numbers. It spares the newest result and what came after it, and with no retention
// set it does nothing.
func (a *Archive) Prune(ctx context.Context, now time.Time) ([]int, error) {
	if a.retentionDays == 0 {
		return nil, nil
	}
	numbers, err := a.prune(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("removing old runs from the archive %s: %w", a.location, err)
	}
	return numbers, nil
}

func (a *Archive) prune(ctx context.Context, now time.Time) ([]int, error) {
	keys, err := a.store.List(ctx, runsDir)
	if err != nil {
		return nil, err
	}
	expired, _ := byFolder(keys)
	maps.DeleteFunc(expired, func(folder string, _ []string) bool {
		started, ok := stampOf(folder)
		return !ok || !started.AddDate(0, 0, a.retentionDays).Before(now)
	})
	record, err := a.planRemoval(ctx, expired)
	if err != nil || len(expired) == 0 {
		return nil, err
	}
	record.Time, record.RetentionDays = now.UTC().Truncate(time.Second), a.retentionDays
	if err := a.addDocument(ctx, retentionDir+"/"+uniqueName(now)+".json", record); err != nil {
		return nil, err
	}
	for _, folder := range slices.Sorted(maps.Keys(expired)) {
		for _, name := range expired[folder] {
			if err := a.store.Delete(ctx, folder+"/"+name); err != nil {
				return nil, err
			}
		}
	}
	var numbers []int
	for _, run := range record.Runs {
		numbers = append(numbers, run.Number)
	}
	return numbers, nil
}

// planRemoval says what the expired folders are, and drops from them those that must stay.
func (a *Archive) planRemoval(ctx context.Context, expired map[string][]string) (retentionRecord, error) {
	record := retentionRecord{Runs: []retiredRun{}}
	unclaimed := maps.Clone(expired)
	pastNewestResult := false
	for run, err := range a.Runs(ctx) {
		if err != nil {
			return record, err
		}
		if len(unclaimed) == 0 {
			break
		}
		folder := run.Manifest.Folder
		if _, ok := unclaimed[folder]; ok && pastNewestResult {
			record.Runs = append(record.Runs, retiredRun{run.Manifest.Number, run.Digest})
		} else {
			delete(expired, folder)
		}
		delete(unclaimed, folder)
		pastNewestResult = pastNewestResult || run.Manifest.Audit != nil
	}
	slices.Reverse(record.Runs)
	for _, folder := range slices.Sorted(maps.Keys(unclaimed)) {
		// A manifest that the chain lacks is a sign of tampering, which must stay to be seen.
		if slices.Contains(unclaimed[folder], manifestName) {
			delete(expired, folder)
		} else {
			record.Unfinished = append(record.Unfinished, folder)
		}
	}
	return record, nil
}
