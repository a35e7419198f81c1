package cache

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"sync"
)

// Scratch is for one run. All entries go into one file, as making a file costs more than a small render does.
// dir is asked for when it is first needed.
func Scratch(dir func() (string, error), log *slog.Logger) *Cache {
	return &Cache{store: &scratch{dir: dir, extents: map[entryName]extent{}}, log: log}
}

type scratch struct {
	dir func() (string, error)

	mutex   sync.Mutex
	file    *os.File
	size    int64
	extents map[entryName]extent
}

type extent struct {
	offset int64
	length int
}

func (s *scratch) read(name entryName) ([]byte, error) {
	s.mutex.Lock()
	at, known := s.extents[name]
	file := s.file
	s.mutex.Unlock()
	if !known {
		return nil, fs.ErrNotExist
	}
	data := make([]byte, at.length)
	_, err := file.ReadAt(data, at.offset)
	return data, err
}

func (s *scratch) write(name entryName, data []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.open(); err != nil {
		return err
	}
	if _, err := s.file.WriteAt(data, s.size); err != nil {
		return err
	}
	s.extents[name] = extent{s.size, len(data)}
	s.size += int64(len(data))
	return nil
}

func (s *scratch) open() error {
	if s.file != nil {
		return nil
	}
	dir, err := s.dir()
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		s.file, err = os.CreateTemp(dir, "entries-")
	}
	return err
}

func (s *scratch) close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		return nil
	}
	if err := s.file.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}
