package waiver

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/driftaudit/driftaudit/audit/result"
)

// A digest is VALUE or, for a value with a secret in it, VALUE.KEY.WRITE.
//
// VALUE hashes the value as the report has it, so of a secret it hashes only the mask. That is exact, but holds only
// under one mask key, which KEY tells. Under any other key WRITE stands in: it hashes what is not secret in the value,
// and who last wrote the field and when.
var (
	digestPattern = regexp.MustCompile(`^[0-9a-f]{16}(\.[0-9a-f]{8}\.[0-9a-f]{16})?$`)
	maskPattern   = regexp.MustCompile(`masked-([0-9a-f]{8})-[0-9a-f]{16}`)
)

// noKey is the key ID of a mask of another mask, which does not tell the key that it depends on.
const noKey = "00000000"

func digestOf(field result.Field) string {
	value := canonical(field.Live)
	masks := maskPattern.FindAllStringSubmatch(value, -1)
	if masks == nil {
		return hash(field.Path, value)
	}
	var keys []string
	for _, mask := range masks {
		keys = append(keys, mask[1])
	}
	key := keys[0]
	if len(slices.Compact(keys)) > 1 {
		key = noKey
	}
	write := []string{field.Path, maskPattern.ReplaceAllString(value, "masked")}
	for _, manager := range field.Managers {
		write = append(write, fmt.Sprint(manager.Name, " ", manager.Time.Unix()))
	}
	slices.Sort(write[2:])
	return hash(field.Path, value) + "." + key + "." + hash(write...)
}

// pins reports whether a digest is that of the field's value.
func pins(digest string, field result.Field) bool {
	approved, now := strings.Split(digest, "."), strings.Split(digestOf(field), ".")
	const value, key, write = 0, 1, 2
	bothSecret := len(approved) > write && len(now) > write
	if bothSecret && (approved[key] != now[key] || now[key] == noKey) {
		return approved[write] == now[write]
	}
	return approved[value] == now[value]
}

// canonical is the same for a value as it was judged, and as it was read back from report.json.
func canonical(raw json.RawMessage) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)        // An absent value stays null.
	encoded, _ := json.Marshal(value) // It has just been decoded.
	return string(encoded)
}

func hash(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}
