//go:build unix

package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// lockShared joins the writers of a folder. It first calls tidy, and tells it whether no other writer holds the lock.
func lockShared(dir string, tidy func(alone bool)) (release func()) {
	file, err := os.Open(dir)
	if err != nil {
		tidy(false)
		return func() {}
	}
	descriptor := int(file.Fd())
	tidy(unix.Flock(descriptor, unix.LOCK_EX|unix.LOCK_NB) == nil)
	_ = unix.Flock(descriptor, unix.LOCK_SH) // Where there are no locks, nobody is ever alone.
	return func() { _ = file.Close() }
}
