package kube

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	kjson "sigs.k8s.io/json"
)

func FuzzJSONIsReadAndWrittenAsKubernetesDoes(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-0,1.0,1e3,1e21,1e-7,9007199254740993,99999999999999999999],"b":{"<é\u2028>":null,"":[]},"c":true,"c":"\ud83d\ude00\ud83d\b"}`,
		"{\"\xff\":\"\xfe\x7f\"}", `{"\u0061":1,"\ud83d":2}`, usualSpec, `null`, `[]`, `"a"`, ``, `{"a":1e999}`, `{"a":1}{}`, `{"a":1,}`, `{"a"}`, `{1:1}`, `{"a":[}`, ` {} `,
		`{"a":[{"fieldsV1":{"f:a":{}}},{"fieldsV1":{"f:b":{}}},{"fieldsV1":{"f:a":{}}},{"fieldsV1":1}]}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		var want Content
		wantErr := kjson.UnmarshalCaseSensitivePreserveInts(text, &want)
		got, err := Decode(text)
		if (err != nil) != (wantErr != nil) || (err == nil && !reflect.DeepEqual(got, want)) {
			t.Fatalf("%q gives %#v and %v, want %#v and %v", text, got, err, want, wantErr)
		}
		for range 2 {
			if shared, _ := decode(text, true); !reflect.DeepEqual(shared, got) {
				t.Errorf("%q gives %#v where fields are shared, want %#v", text, shared, got)
			}
		}
		standard, _ := json.Marshal(got)
		var room scratch
		encoded, err := room.encode(got)
		if unpacked := (&Object{bulk: room.pack("", "", "", encoded)}).JSON(); err != nil || !bytes.Equal(unpacked, standard) {
			t.Errorf("%q is kept as %s with %v, want %s", text, unpacked, err, standard)
		}
	})
}
