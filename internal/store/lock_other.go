//go:build !unix

package store

func lockShared(_ string, tidy func(alone bool)) (release func()) {
	tidy(false)
	return func() {}
}
