// Package mask replaces secret values with keyed hashes, so that "same" and "changed" survive and the value does not.
package mask

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/driftaudit/driftaudit/internal/kube"
)

// A mask is "masked-KEYID-HASH": a plain word in YAML, in a URL and on a command line. Snapshots store it.
const (
	prefix     = "masked-"
	keyIDSize  = 8
	hashSize   = 16
	maskLength = len(prefix) + keyIDSize + 1 + hashSize
	// noKey is the key ID of a value that was built from a mask, and so compares with nothing.
	noKey = "00000000"
	// removed stands in for a value in a message, where nothing is compared.
	removed = "[masked]"
)

// Masker masks with one key. It is safe for concurrent use.
type Masker struct {
	key   []byte
	keyID string
	// annotations are those of Secrets that the user calls sensitive.
	annotations atomic.Pointer[[]string]
	freeForm    atomic.Bool
}

// New makes a Masker. With no key it draws a random one.
func New(key []byte) *Masker {
	if len(key) == 0 {
		key = []byte(rand.Text())
	}
	m := &Masker{key: slices.Clone(key)}
	m.keyID = m.hash("key id", "")[:keyIDSize]
	return m
}

// KeyID identifies the key without revealing it.
func (m *Masker) KeyID() string { return m.keyID }

// SetSensitiveAnnotations has these annotations of Secrets masked too, from now on.
func (m *Masker) SetSensitiveAnnotations(names []string) { m.annotations.Store(&names) }

func (m *Masker) isSensitive(annotation string) bool {
	names := m.annotations.Load()
	return names != nil && slices.Contains(*names, annotation)
}

// Object masks content in place and reports whether it masked anything. Masking twice changes nothing.
func (m *Masker) Object(content kube.Content) bool {
	w := freeFormWalker{walker{masker: m}}
	w.walker.object(content)
	if m.HidesFreeForm() {
		w.object(content)
	}
	return w.changed
}

// Masked reports whether text holds a mask, whole or in part.
func Masked(text string) bool { return indexMask(text) >= 0 }

// Comparable reports whether a difference between two texts means that the values behind them differ.
// It does not when they were masked with different keys and agree outside their masks.
func Comparable(a, b string) bool {
	sameKeys := true
	for {
		i, j := indexMask(a), indexMask(b)
		if i < 0 || j < 0 {
			return sameKeys || a != b
		}
		maskA, maskB := a[i:i+maskLength], b[j:j+maskLength]
		sameKey := keyIDOf(maskA) == keyIDOf(maskB) && (keyIDOf(maskA) != noKey || maskA == maskB)
		if a[:i] != b[:j] || sameKey && maskA != maskB {
			return true
		}
		sameKeys = sameKeys && sameKey
		a, b = a[i+maskLength:], b[j+maskLength:]
	}
}

// hide gives the mask of one value. A mask is its own mask, so a chart that is rendered with a masked parameter
// still agrees with the cluster.
func (m *Masker) hide(value string) string {
	switch {
	case value == "" || isMask(value):
		return value
	case Masked(value):
		return prefix + noKey + "-" + m.hash("value", value)[:hashSize]
	default:
		return prefix + m.keyID + "-" + m.hash("value", value)[:hashSize]
	}
}

func (m *Masker) hash(purpose, value string) string {
	mac := hmac.New(sha256.New, m.key)
	mac.Write([]byte(purpose + "\x00" + value))
	return hex.EncodeToString(mac.Sum(nil))
}

func indexMask(text string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], prefix)
		if i < 0 || from+i+maskLength > len(text) {
			return -1
		}
		if from += i; isMask(text[from : from+maskLength]) {
			return from
		}
		from += len(prefix)
	}
}

func isMask(text string) bool {
	hasShape := len(text) == maskLength && strings.HasPrefix(text, prefix) && text[len(prefix)+keyIDSize] == '-'
	return hasShape && consistsOf(keyIDOf(text), hexDigits) && consistsOf(text[maskLength-hashSize:], hexDigits)
}

func keyIDOf(mask string) string { return mask[len(prefix) : len(prefix)+keyIDSize] }
