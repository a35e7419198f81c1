package archive

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
)

const (
	formatVersion = 1
	// maxDocumentSize is far above the manifest of a fleet in which every Application has a repository of its own.
	maxDocumentSize = 64 << 20
)

// errDamaged marks what was read in full and is not what it should be, as against what could not be read.
var errDamaged = errors.New("damaged")

var signatureLine = regexp.MustCompile(`^\{\n  "signature": "([A-Za-z0-9+/=]*)",\n`)

// document is a manifest, a receipt or a retention record. Each is one JSON object whose second line is the signature
// of all its other lines: one write stores both, so no crash can part them.
type document interface{ documentKind() string }

// envelope is what every document has.
type envelope struct {
	Format int    `json:"format"`
	Kind   string `json:"kind"`
	KeyID  string `json:"keyId"`

	signed, signature []byte
}

// seal encodes a document. With no key, its signature is empty.
func seal(body document, key ed25519.PrivateKey) ([]byte, error) {
	const opening = "{\n"
	object, err := json.MarshalIndent(body, "", "  ")
	if err != nil {
		return nil, err
	}
	var id, signature string
	if public, ok := publicOf(key); ok {
		id = keyID(public)
	}
	members := fmt.Sprintf("  \"format\": %d,\n  \"kind\": %q,\n  \"keyId\": %q,\n%s\n",
		formatVersion, body.documentKind(), id, object[len(opening):])
	if key != nil {
		signature = base64.StdEncoding.EncodeToString(ed25519.Sign(key, []byte(opening+members)))
	}
	return fmt.Appendf(nil, "%s  \"signature\": %q,\n%s", opening, signature, members), nil
}

// unseal decodes a document into body. It does not check the signature.
func unseal(data []byte, body document) (envelope, error) {
	line := signatureLine.FindSubmatch(data)
	if line == nil {
		return envelope{}, fmt.Errorf("%w: it does not begin with a signature line", errDamaged)
	}
	signature, err := base64.StdEncoding.Strict().DecodeString(string(line[1]))
	if err != nil {
		return envelope{}, fmt.Errorf("%w: its signature is not base64", errDamaged)
	}
	e := envelope{signed: append([]byte("{\n"), data[len(line[0]):]...), signature: signature}
	switch err := json.Unmarshal(e.signed, &e); {
	case err != nil:
		return e, fmt.Errorf("%w: %w", errDamaged, err)
	case e.Format != formatVersion:
		return e, fmt.Errorf("%w, or from a later release: it has format %d, and this one reads %d", errDamaged, e.Format, formatVersion)
	case e.Kind != body.documentKind():
		return e, fmt.Errorf("%w: its kind is %q, not %q", errDamaged, e.Kind, body.documentKind())
	case (e.KeyID == "") != (len(signature) == 0):
		return e, fmt.Errorf("%w: it has only one of a key id and a signature", errDamaged)
	}
	if err := json.Unmarshal(e.signed, body); err != nil {
		return e, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return e, nil
}

func (a *Archive) addDocument(ctx context.Context, key string, body document) error {
	data, err := seal(body, a.key)
	if err != nil {
		return err
	}
	return a.createDocument(ctx, key, data)
}

func (a *Archive) readDocument(ctx context.Context, key string, body document) (envelope, error) {
	data, err := a.readAll(ctx, key)
	if err != nil {
		return envelope{}, err
	}
	return unseal(data, body)
}

// readAll reads a document's bytes. One that is too long comes back cut short, and so damaged.
func (a *Archive) readAll(ctx context.Context, key string) ([]byte, error) {
	file, err := a.store.Open(ctx, key)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, maxDocumentSize))
}

// readHashed hands a file to read, if that is set, and gives the SHA-256 of all of it.
func (a *Archive) readHashed(ctx context.Context, key string, read func(io.Reader)) (string, error) {
	file, err := a.store.Open(ctx, key)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if read != nil {
		read(io.TeeReader(file, hash))
	}
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
