package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/driftaudit/driftaudit/audit/result"
	"github.com/driftaudit/driftaudit/internal/textfile"
	"github.com/driftaudit/driftaudit/report"
)

// loadWaivers also gives the text that they were read from, for the archive.
func (c *config) loadWaivers() ([]result.Waiver, []byte, error) {
	if c.Waivers == "" {
		return nil, nil, nil
	}
	// It is read twice, and a pipe would be empty the second time.
	if info, err := os.Stat(c.Waivers); err != nil {
		return nil, nil, about("--waivers", err)
	} else if !info.Mode().IsRegular() && !info.IsDir() {
		return nil, nil, fmt.Errorf("--waivers: %s is no regular file or folder", c.Waivers)
	}
	waivers, err := report.LoadWaivers(c.Waivers)
	if err != nil {
		return nil, nil, err
	}
	text, err := waiversText(c.Waivers)
	return waivers, text, about("--waivers", err)
}

// waiversText gives a file's text, or the files of a folder as one YAML stream in which a comment names each.
func waiversText(path string) ([]byte, error) {
	files, err := textfile.Files(path)
	if err != nil {
		return nil, err
	}
	var all []byte
	for _, file := range files {
		text, err := textfile.ReadFile(file)
		if err != nil || file == path {
			return text, err
		}
		name, _ := filepath.Rel(path, file) // Files has joined the two.
		all = fmt.Appendf(all, "--- # %q\n%s\n", filepath.ToSlash(name), text)
	}
	return all, nil
}
