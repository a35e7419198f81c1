package archive

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

const (
	privateBlock = "PRIVATE KEY"
	publicBlock  = "PUBLIC KEY"
)

// GenerateKey writes a new Ed25519 key pair as PEM, and gives its id. It overwrites no file.
func GenerateKey(privateFile, publicFile string) (id string, err error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	privateDER, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		return "", err
	}
	if err := writeKey(privateFile, 0o600, &pem.Block{Type: privateBlock, Bytes: privateDER}); err != nil {
		return "", err
	}
	if err := writeKey(publicFile, 0o644, &pem.Block{Type: publicBlock, Bytes: publicDER(public)}); err != nil {
		return "", errors.Join(err, os.Remove(privateFile))
	}
	return keyID(public), nil
}

func writeKey(name string, mode fs.FileMode, block *pem.Block) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and a key is never overwritten: choose another name", name)
	}
	if err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(file, block), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

// ReadPublicKeys reads every public key in the PEM files.
func ReadPublicKeys(files ...string) ([]ed25519.PublicKey, error) {
	var keys []ed25519.PublicKey
	for _, name := range files {
		blocks, err := readBlocks(name, publicBlock)
		if err != nil {
			return nil, fmt.Errorf("public key: %w", err)
		}
		for _, der := range blocks {
			parsed, _ := x509.ParsePKIXPublicKey(der)
			key, ok := parsed.(ed25519.PublicKey)
			if !ok {
				return nil, fmt.Errorf("public key: %s holds a key that is not Ed25519", name)
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func readPrivateKey(name string) (ed25519.PrivateKey, error) {
	blocks, err := readBlocks(name, privateBlock)
	if err != nil {
		return nil, fmt.Errorf("signing key: %w", err)
	}
	parsed, _ := x509.ParsePKCS8PrivateKey(blocks[0])
	key, ok := parsed.(ed25519.PrivateKey)
	if !ok || len(blocks) > 1 {
		return nil, fmt.Errorf("signing key: %s must hold one Ed25519 key: make one with driftaudit keygen", name)
	}
	return key, nil
}

// readBlocks gives a PEM file's blocks of one type, of which there is at least one.
func readBlocks(name, blockType string) ([][]byte, error) {
	rest, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	var blocks [][]byte
	found := "no PEM"
	for {
		var block *pem.Block
		if block, rest = pem.Decode(rest); block == nil {
			break
		}
		if found = fmt.Sprintf("%q", block.Type); block.Type == blockType {
			blocks = append(blocks, block.Bytes)
		}
	}
	if len(blocks) == 0 {
		return nil, fmt.Errorf("%s holds %s where a %q was expected, as driftaudit keygen writes it", name, found, blockType)
	}
	return blocks, nil
}

func publicOf(key ed25519.PrivateKey) (ed25519.PublicKey, bool) {
	if key == nil {
		return nil, false
	}
	public, ok := key.Public().(ed25519.PublicKey)
	return public, ok
}

func publicDER(key ed25519.PublicKey) []byte {
	der, _ := x509.MarshalPKIXPublicKey(key) // It fails only for other types of key.
	return der
}

func keyID(key ed25519.PublicKey) string { return digestOf(publicDER(key))[:16] }
