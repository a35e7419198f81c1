package kube

import "strings"

// Coalesce moves texts into one allocation, and changes none. Each collection visits every allocation that is kept, and
// the short texts of a large fleet would be a million.
func Coalesce(texts ...*string) {
	size := 0
	for _, text := range texts {
		size += len(*text)
	}
	var joined strings.Builder
	joined.Grow(size)
	for _, text := range texts {
		joined.WriteString(*text)
	}
	rest := joined.String()
	for _, text := range texts {
		if length := len(*text); length > 0 {
			*text, rest = rest[:length], rest[length:]
		}
	}
}
