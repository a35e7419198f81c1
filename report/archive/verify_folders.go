package archive

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
)

const parallelReads = 8

// storedFile is one file that a run's folder should have.
type storedFile struct {
	name string
	// want is its SHA-256, and got that of what is there, or empty if nothing is.
	want, got string
}

func (v *verifier) checkFolders(ctx context.Context, keys []string) error {
	listed, strays := byFolder(keys)
	for _, key := range strays {
		v.report(0, key, Added, "it is in no run's folder")
	}
	files, err := v.hashFiles(ctx)
	if err != nil {
		return err
	}
	owners := map[string]string{}
	for i, run := range v.runs {
		for _, file := range files[i] {
			owners[file.want] = fmt.Sprintf("%s of run %d", file.name, run.Manifest.Number)
		}
	}
	for i, run := range v.runs {
		v.checkFolder(run, files[i], listed[run.Manifest.Folder], owners)
		delete(listed, run.Manifest.Folder)
	}
	for _, folder := range slices.Sorted(maps.Keys(listed)) {
		if err := v.checkUnclaimed(ctx, folder, listed[folder]); err != nil {
			return err
		}
	}
	return nil
}

// hashFiles gives the files of each of v.runs.
func (v *verifier) hashFiles(ctx context.Context) ([][]storedFile, error) {
	files := make([][]storedFile, len(v.runs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, run := range v.runs {
		files[i] = []storedFile{{name: manifestName, want: run.Digest}}
		for name, digest := range run.Manifest.Files {
			files[i] = append(files[i], storedFile{name: name, want: digest})
		}
		for j := range files[i] {
			file := &files[i][j]
			group.Go(func() (err error) {
				if file.got, err = v.readHashed(ctx, run.key(file.name), nil); errors.Is(err, fs.ErrNotExist) {
					return nil
				}
				return err
			})
		}
	}
	return files, group.Wait()
}

// checkFolder compares a run's folder with its manifest. owners says whose file has a given SHA-256.
func (v *verifier) checkFolder(run *Run, files []storedFile, listed []string, owners map[string]string) {
	number := run.Manifest.Number
	for _, name := range listed {
		if _, ok := run.Manifest.Files[name]; !ok && name != manifestName {
			v.report(number, run.key(name), Added, "the manifest does not list it")
		}
	}
	anyThere := slices.ContainsFunc(files, func(file storedFile) bool { return file.got != "" })
	if !anyThere && len(files) > 1 && !v.retired[number] {
		v.report(number, run.Manifest.Folder, Removed, "the run's folder is gone, and no retention record covers it")
		return
	}
	for _, file := range files {
		v.checkFile(run, file, owners)
	}
}

func (v *verifier) checkFile(run *Run, file storedFile, owners map[string]string) {
	number, key := run.Manifest.Number, run.key(file.name)
	if file.got != "" {
		v.found.Files++
	}
	switch {
	case file.got == file.want && file.got != "", file.got == "" && v.retired[number]:
	case file.got == "" && file.name == manifestName && v.mayBeUnfinished(number):
		v.note(fmt.Sprintf("run %d has its manifest in %s but not yet in its folder: the next run copies it", number, chainKey(number)))
	case file.got == "":
		v.report(number, key, Removed, "the manifest in "+chainKey(number)+" expects it")
	case owners[file.got] != "":
		v.report(number, key, Reordered, "it holds "+owners[file.got])
	case file.name == manifestName:
		v.report(number, key, Altered, "it differs from "+chainKey(number))
	default:
		v.report(number, key, Altered, fmt.Sprintf("its SHA-256 is %s, and the manifest has %s", file.got, file.want))
	}
}

// mayBeUnfinished reports whether nothing shows that the run got as far as its last write.
func (v *verifier) mayBeUnfinished(number int) bool {
	return number == v.found.Newest && !slices.ContainsFunc(v.receipts, func(r Receipt) bool { return r.Run == number })
}

// checkUnclaimed tells debris from tampering: a folder gets its manifest only after the chain has it.
func (v *verifier) checkUnclaimed(ctx context.Context, folder string, names []string) error {
	if !slices.Contains(names, manifestName) {
		v.note(folder + " has no manifest: a run was interrupted or is under way. It is not evidence")
		return nil
	}
	run, err := v.readRun(ctx, folder+"/"+manifestName)
	if errors.Is(err, errDamaged) || errors.Is(err, fs.ErrNotExist) {
		v.report(0, folder, Added, "no run in the chain has this folder")
		return nil
	}
	if err != nil {
		return err
	}
	number := run.Manifest.Number
	if _, inChain := v.digests[number]; !inChain {
		v.checkWitness(folder+"/"+manifestName, number, run.Digest)
	} else if !v.suspect[number] {
		v.report(number, folder, Added, chainKey(number)+" names another folder for this run")
	}
	return nil
}

func (v *verifier) note(text string) { v.found.Notes = append(v.found.Notes, text) }
