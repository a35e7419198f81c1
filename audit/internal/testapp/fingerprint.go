package testapp

import (
	"fmt"
	"hash/maphash"
	"reflect"
	"slices"
	"strings"
)

var seed = maphash.MakeSeed()

// Fingerprint sums up all that can be reached from a value, unexported fields included, so that a test can tell whether
// anything changed. It passes over functions, locks and what other modules keep behind pointers.
func Fingerprint(value any) uint64 {
	f := fingerprinter{seen: map[place]bool{}}
	f.sum.SetSeed(seed)
	f.add(reflect.ValueOf(value))
	return f.sum.Sum64()
}

type fingerprinter struct {
	sum  maphash.Hash
	seen map[place]bool
}

type place struct {
	address uintptr
	goType  reflect.Type
}

func (f *fingerprinter) add(v reflect.Value) {
	switch v.Kind() {
	case reflect.Func:
	case reflect.Pointer:
		f.addPointer(v)
	case reflect.Interface:
		f.add(v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Type.PkgPath() != "sync" {
				f.add(v.Field(i))
			}
		}
	case reflect.Slice, reflect.Array:
		if v.Type() == reflect.TypeFor[[]byte]() {
			_, _ = f.sum.Write(v.Bytes()) // It never fails.
			return
		}
		maphash.WriteComparable(&f.sum, v.Len())
		for i := range v.Len() {
			f.add(v.Index(i))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for _, key := range keys {
			f.add(key)
			f.add(v.MapIndex(key))
		}
	default:
		fmt.Fprintln(&f.sum, v)
	}
}

func (f *fingerprinter) addPointer(v reflect.Value) {
	at := place{v.Pointer(), v.Type()}
	maphash.WriteComparable(&f.sum, at.address)
	if !f.seen[at] && strings.Contains(v.Type().Elem().PkgPath(), "driftaudit") {
		f.seen[at] = true
		f.add(v.Elem())
	}
}
