package testgit

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gliderlabs/ssh"
	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// SSHServer serves the repositories in a folder with git upload-pack, on loopback.
type SSHServer struct {
	// URL has no final slash.
	URL string
	// PrivateKey is the one key that the server accepts.
	PrivateKey string
	// KnownHosts names one of the server's two host keys, and not the one that a client would choose.
	KnownHosts string
}

// NewKey gives a new private key in PEM form.
func NewKey(t testing.TB) (string, gossh.Signer) {
	t.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	block, blockErr := gossh.MarshalPrivateKey(key, "")
	signer, signerErr := gossh.NewSignerFromKey(key)
	if err := errors.Join(err, blockErr, signerErr); err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(block)), signer
}

// NewSSHServer starts a server that ends with the test.
func NewSSHServer(t testing.TB, root string) SSHServer {
	t.Helper()
	git := program(t)
	privateKey, user := NewKey(t)
	_, hostKey := NewKey(t)
	preferred, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	preferredKey, keyErr := gossh.NewSignerFromKey(preferred)
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err := errors.Join(err, keyErr, listenErr); err != nil {
		t.Fatal(err)
	}
	server := &ssh.Server{
		HostSigners:      []ssh.Signer{preferredKey, hostKey},
		PublicKeyHandler: func(_ ssh.Context, key ssh.PublicKey) bool { return ssh.KeysEqual(key, user.PublicKey()) },
		Handler:          func(session ssh.Session) { _ = session.Exit(uploadPack(session, git, root)) },
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	address := listener.Addr().String()
	return SSHServer{URL: "ssh://git@" + address, PrivateKey: privateKey, KnownHosts: knownhosts.Line([]string{address}, hostKey.PublicKey())}
}

func uploadPack(session ssh.Session, git, root string) int {
	words := session.Command()
	if len(words) != 2 || words[0] != "git-upload-pack" {
		return 127
	}
	command := exec.CommandContext(session.Context(), git, "upload-pack", filepath.Join(root, filepath.Clean("/"+words[1])))
	command.Env, command.Stdout, command.Stderr = environment(), session, session.Stderr()
	in, err := command.StdinPipe()
	if err != nil {
		return 1
	}
	go func() {
		_, _ = io.Copy(in, session)
		in.Close()
	}()
	if command.Run() != nil {
		return 1
	}
	return 0
}
