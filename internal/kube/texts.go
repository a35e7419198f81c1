package kube

import "encoding/binary"

// Texts are several texts kept as one, each after its length. Every collection follows each pointer that a run keeps, so
// what there is of every object is kept in this way.
type Texts string

// AppendTexts adds to what will become Texts.
func AppendTexts(packed []byte, texts ...string) []byte {
	for _, text := range texts {
		packed = append(binary.AppendUvarint(packed, uint64(len(text))), text...)
	}
	return packed
}

// TextsOf joins texts.
func TextsOf(texts ...string) Texts {
	var room [1024]byte
	return Texts(AppendTexts(room[:0], texts...))
}

// Next takes off the first text. After the last it gives "".
func (t *Texts) Next() string {
	length, start := binary.Uvarint([]byte((*t)[:min(len(*t), binary.MaxVarintLen64)]))
	rest := (*t)[start:]
	*t = rest[length:]
	return string(rest[:length])
}

// NextKey takes off a group, kind, namespace and name.
func (t *Texts) NextKey() Key { return Key{t.Next(), t.Next(), t.Next(), t.Next()} }

func (t Texts) at(index int) string {
	for range index {
		t.Next()
	}
	return t.Next()
}
