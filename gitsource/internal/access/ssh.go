package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/net/proxy"
)

// DialSSH logs in to the endpoint's server. The connection is closed when ctx ends.
func (e *Endpoint) DialSSH(ctx context.Context) (*ssh.Client, error) {
	address := net.JoinHostPort(e.URL.Hostname(), cmp.Or(e.URL.Port(), "22"))
	config, err := e.sshConfig(address)
	if err != nil {
		return nil, err
	}
	connection, err := e.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = connection.Close() })
	session, channels, requests, err := ssh.NewClientConn(connection, address, config)
	if err != nil && strings.Contains(err.Error(), "unable to authenticate") {
		return nil, errors.New("the server refused the SSH key")
	}
	if err != nil {
		return nil, err
	}
	return ssh.NewClient(session, channels, requests), nil
}

func (e *Endpoint) sshConfig(address string) (*ssh.ClientConfig, error) {
	key := e.credential.data["sshPrivateKey"]
	if key == "" {
		return nil, errors.New("no credential with an SSH key matches this URL")
	}
	signer, err := ssh.ParsePrivateKey([]byte(key))
	if err != nil {
		return nil, errors.New("sshPrivateKey is not a private key, or has a passphrase")
	}
	config := &ssh.ClientConfig{User: cmp.Or(e.URL.User.Username(), "git"), Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}}
	if e.credential.flag("insecure") || e.credential.flag("insecureIgnoreHostKey") {
		config.HostKeyCallback = ssh.InsecureIgnoreHostKey() //nolint:gosec // The repository's Secret asks for it.
		return config, nil
	}
	known, err := e.resolver.hostKeys()
	if err != nil {
		return nil, err
	}
	// Without this the server may offer another type of key than the one on record.
	config.HostKeyAlgorithms = known.HostKeyAlgorithms(address)
	config.HostKeyCallback = func(host string, remote net.Addr, key ssh.PublicKey) error {
		err := known.HostKeyCallback()(host, remote, key)
		switch {
		case knownhosts.IsHostUnknown(err):
			return fmt.Errorf("its host key %s is unknown; add it to argocd-ssh-known-hosts-cm or the configuration", ssh.FingerprintSHA256(key))
		case knownhosts.IsHostKeyChanged(err):
			return fmt.Errorf("its host key %s is not the one on record", ssh.FingerprintSHA256(key))
		}
		return err
	}
	return config, nil
}

// dial goes through the credential's proxy if that speaks SOCKS, which is the only kind that Argo CD uses for SSH.
func (e *Endpoint) dial(ctx context.Context, address string) (net.Conn, error) {
	through, _ := e.credential.proxy()(&url.URL{Scheme: "https", Host: address})
	if through == nil || !strings.HasPrefix(through.Scheme, "socks5") {
		return newDialer().DialContext(ctx, "tcp", address)
	}
	dialer, err := proxy.FromURL(through, newDialer())
	if socks, ok := dialer.(proxy.ContextDialer); ok {
		return socks.DialContext(ctx, "tcp", address)
	}
	return nil, fmt.Errorf("the proxy cannot be used: %w", err)
}

// parseKnownHosts passes over lines that it cannot read, as ssh does. The library reads only files.
func parseKnownHosts(text string) (*knownhosts.HostKeyDB, error) {
	var valid strings.Builder
	for line := range strings.Lines(text) {
		if _, _, _, _, _, err := ssh.ParseKnownHosts([]byte(line)); err == nil {
			valid.WriteString(strings.TrimSpace(line) + "\n")
		}
	}
	file, err := os.CreateTemp("", "driftaudit-known-hosts-")
	if err != nil {
		return nil, fmt.Errorf("reading the SSH host keys: %w", err)
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(valid.String())
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("reading the SSH host keys: %w", err)
	}
	return knownhosts.NewDB(file.Name())
}
