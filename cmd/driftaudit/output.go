package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/driftaudit/driftaudit/internal/atomicfile"
)

// checkWritable tries dir, or else the folder that it would be made in. It leaves nothing behind.
func checkWritable(dir string) error {
	if dir == "" {
		return errors.New("the path is empty")
	}
	for filepath.Dir(dir) != dir {
		if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		dir = filepath.Dir(dir)
	}
	probe, err := os.CreateTemp(dir, ".driftaudit-*")
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func checkOutputFile(path string) error {
	if path == "-" {
		return nil
	}
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--out: %q is no regular file: name one, or - for standard output", path)
	}
	return about("--out", checkWritable(filepath.Dir(path)))
}

// writeOutput replaces a file as a whole, or for "-" writes to standard output.
func writeOutput(term *terminal, path string, perm fs.FileMode, write func(io.Writer) error) error {
	if path == "-" {
		return write(term.stdout)
	}
	err := os.MkdirAll(filepath.Dir(path), 0o750)
	if err == nil {
		err = atomicfile.Write(path, perm, write)
	}
	if err == nil {
		term.log.Info("wrote " + path)
	}
	return err
}
