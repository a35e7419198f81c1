//go:build !linux

package store

import "errors"

func renameIfAbsent(_, _ string) error { return errors.ErrUnsupported }
