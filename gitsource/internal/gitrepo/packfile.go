package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
)

const maxPackSize = 4 << 30

// writePack writes a pack and its index into dir, and gives their name without its extension.
func writePack(ctx context.Context, dir string, stream io.Reader) (name string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	incoming := filepath.Join(dir, "incoming")
	index := new(idxfile.Writer)
	err = writeFile(incoming, func(file *os.File) error {
		size, err := io.Copy(file, io.LimitReader(stream, maxPackSize))
		if err != nil || size == maxPackSize {
			return cmp.Or(err, access.TooLarge(maxPackSize))
		}
		name, err = indexPack(cancelableFile{io.NewSectionReader(file, 0, size), ctx.Err}, index)
		return err
	})
	if err != nil {
		return "", err
	}
	err = writeFile(filepath.Join(dir, name+".idx"), func(file *os.File) error {
		built, err := index.Index()
		if err == nil {
			var encoded bytes.Buffer
			_, err = idxfile.NewEncoder(&encoded).Encode(built)
			_, writeErr := encoded.WriteTo(file)
			err = errors.Join(err, writeErr)
		}
		return err
	})
	return name, errors.Join(err, os.Rename(incoming, filepath.Join(dir, name+".pack")))
}

func indexPack(file io.ReadSeeker, index *idxfile.Writer) (string, error) {
	parser, err := packfile.NewParser(packfile.NewScanner(file), index)
	if err != nil {
		return "", err
	}
	checksum, err := parser.Parse()
	if err != nil {
		return "", access.Passing(fmt.Errorf("the server sent a damaged pack: %w", err))
	}
	return "pack-" + checksum.String(), nil
}

func writeFile(name string, fill func(*os.File) error) error {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// cancelableFile lets the indexing of a large pack be stopped.
type cancelableFile struct {
	io.ReadSeeker
	canceled func() error
}

func (f cancelableFile) Read(buffer []byte) (int, error) {
	if err := f.canceled(); err != nil {
		return 0, err
	}
	return f.ReadSeeker.Read(buffer)
}
