package textfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var extensions = []string{".yaml", ".yml", ".json", ".jsonl", ".ndjson"}

// Files gives the YAML and JSON files below a folder, sorted, or else the path itself.
// It leaves out what is hidden, such as .git and the "..data" in which a mounted ConfigMap has each file again.
func Files(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var files []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && slices.Contains(extensions, filepath.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))):
			files = append(files, filepath.Join(path, filepath.FromSlash(name)))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("the folder %s has no file that ends in %s", path, strings.Join(extensions, ", "))
	}
	return files, err
}
