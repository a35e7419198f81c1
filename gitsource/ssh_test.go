package gitsource_test

import (
	"io"
	"net"
	"strings"
	"testing"

	"github.com/driftaudit/driftaudit/gitsource"
	"github.com/driftaudit/driftaudit/internal/testgit"
)

func TestSSH(t *testing.T) {
	t.Parallel()
	server, _ := served(t)
	ssh, stranger := testgit.NewSSHServer(t, server.Root), testgit.NewSSHServer(t, server.Root)
	url := ssh.URL + "/team/fleet.git"
	with := func(key, knownHosts string, more ...string) gitsource.Options {
		return gitsource.Options{Credentials: credentials{template(login(ssh.URL, "", append(more, "sshPrivateKey", key)...))}, KnownHosts: knownHosts}
	}
	host, _, _ := strings.Cut(ssh.KnownHosts, " ")
	_, strangersKey, _ := strings.Cut(stranger.KnownHosts, " ")

	reach(t, url, with(ssh.PrivateKey, "# a comment\nnot a key\n"+ssh.KnownHosts), "")
	reach(t, url, with(ssh.PrivateKey, "", "insecure", "true"), "")
	reach(t, url, with(ssh.PrivateKey, stranger.KnownHosts), "is unknown; add it to argocd-ssh-known-hosts-cm")
	reach(t, url, with(ssh.PrivateKey, host+" "+strangersKey), "is not the one on record")
	reach(t, url, with(stranger.PrivateKey, ssh.KnownHosts), "the server refused the SSH key")
	reach(t, url, with(canary, ssh.KnownHosts), "sshPrivateKey is not a private key")
	reach(t, url, gitsource.Options{KnownHosts: ssh.KnownHosts}, "no credential with an SSH key")
	reach(t, ssh.URL+"/it's gone.git", with(ssh.PrivateKey, ssh.KnownHosts), "does not appear to be a git repository")

	short := with(ssh.PrivateKey, ssh.KnownHosts)
	short.RepoMap = []gitsource.Mapping{{Prefix: "git@git.example.com:", Target: ssh.URL + "/"}}
	reach(t, "git@git.example.com:team/fleet.git", short, "")
}

// socksProxy accepts SOCKS5 connections for any host name, and joins each to target.
func socksProxy(t *testing.T, target string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go func() {
				defer client.Close()
				for _, reply := range [][]byte{{5, 0}, {5, 0, 0, 1, 0, 0, 0, 0, 0, 0}} {
					_, _ = client.Read(make([]byte, 512))
					_, _ = client.Write(reply)
				}
				if server, err := net.Dial("tcp", target); err == nil {
					defer server.Close()
					go func() { _, _ = io.Copy(client, server) }()
					_, _ = io.Copy(server, client)
				}
			}()
		}
	}()
	return "socks5://" + listener.Addr().String()
}

func TestSSHThroughAProxy(t *testing.T) {
	t.Parallel()
	server, _ := served(t)
	ssh := testgit.NewSSHServer(t, server.Root)
	_, hostKey, _ := strings.Cut(ssh.KnownHosts, " ")
	const url = "git@git.invalid:team/fleet.git"
	proxy := socksProxy(t, strings.TrimPrefix(ssh.URL, "ssh://git@"))
	reach(t, url, gitsource.Options{KnownHosts: "git.invalid " + hostKey, Credentials: credentials{login(url, "", "sshPrivateKey", ssh.PrivateKey, "proxy", proxy)}}, "")
}
