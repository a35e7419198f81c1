package main

import (
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// duration is written as people write it, such as 90s.
type duration time.Duration

//nolint:unparam // encoding.TextMarshaler fixes the signature.
func (d duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

func (d *duration) UnmarshalText(text []byte) error { return d.Set(string(text)) }

func (d duration) String() string {
	if d == 0 {
		return "0"
	}
	return time.Duration(d).String()
}

func (d *duration) Type() string { return "DURATION" }

func (d *duration) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is no duration such as 90s or 1h30m", text)
	}
	*d = duration(parsed)
	return nil
}

// byteSize is written as in a pod's resources, such as 512Mi.
type byteSize int64

//nolint:unparam // encoding.TextMarshaler fixes the signature.
func (b byteSize) MarshalText() ([]byte, error) {
	return []byte(resource.NewQuantity(int64(b), resource.BinarySI).String()), nil
}

func (b *byteSize) UnmarshalText(text []byte) error {
	const least = 1 << 20 // Less is a unit left out, or "m" for "M".
	quantity, err := resource.ParseQuantity(strings.TrimSuffix(string(text), "B"))
	if err != nil || quantity.Value() < least {
		return fmt.Errorf("%q is no size such as 512Mi or 2Gi", text)
	}
	*b = byteSize(quantity.Value())
	return nil
}
