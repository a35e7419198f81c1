package textfile

import (
	"errors"
	"fmt"
	"io"
)

var (
	errTooDeep  = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	errCutShort = errors.New("the file is cut short")
	errNotUTF8  = errors.New("not valid UTF-8: save the file as UTF-8, or unpack it if it is an archive")
)

func errTooLarge(limit int) error { return fmt.Errorf("larger than the limit of %d MiB", limit>>20) }

var errObjectTooLarge = fmt.Errorf("an object is %w", errTooLarge(MaxSize))

// Error is a fault at one place in a file.
type Error struct {
	File string
	// Line starts at 1, and is 0 where it is not known.
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// inFile names the file in an error from this package's parsers.
func inFile(name string, err error) error {
	var placed *Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &placed) && placed.File == "":
		return &Error{File: name, Line: placed.Line, Err: placed.Err}
	default:
		return &Error{File: name, Err: err}
	}
}

func describeReadError(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errCutShort
	}
	return err
}
