package access

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"
)

type transportKey struct {
	credential, host string
	atHome           bool
}

// transport gives the connections to a host. A client certificate and "insecure" hold only for the credential's own.
func (r *Resolver) transport(credential *Credential, host string, atHome bool) (*http.Transport, error) {
	key := transportKey{credential.id, strings.ToLower(host), atHome}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if transport, ok := r.transports[key]; ok {
		return transport, nil
	}
	config, err := r.trust(key.host)
	if err == nil && atHome {
		err = credential.identifyTLS(config)
	}
	if err != nil {
		return nil, err
	}
	proxy := credential.proxy()
	r.transports[key] = &http.Transport{
		Proxy:             func(request *http.Request) (*url.URL, error) { return proxy(request.URL) },
		DialContext:       newDialer().DialContext,
		TLSClientConfig:   config,
		ForceAttemptHTTP2: true,
		IdleConnTimeout:   30 * time.Second,
	}
	return r.transports[key], nil
}

func (r *Resolver) trust(host string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	for name, certificates := range r.config.TLSCertificates {
		if !strings.EqualFold(name, host) {
			continue
		}
		if config.RootCAs, _ = x509.SystemCertPool(); config.RootCAs == nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM([]byte(certificates)) {
			return nil, fmt.Errorf("the certificates to trust for %s are not in PEM form", host)
		}
	}
	return config, nil
}

func (c *Credential) identifyTLS(config *tls.Config) error {
	config.InsecureSkipVerify = c.flag("insecure")
	if c.data["tlsClientCertData"] == "" {
		return nil
	}
	pair, err := tls.X509KeyPair([]byte(c.data["tlsClientCertData"]), []byte(c.data["tlsClientCertKey"]))
	if err != nil {
		return errors.New("tlsClientCertData and tlsClientCertKey are not a PEM certificate and its key")
	}
	config.Certificates = []tls.Certificate{pair}
	return nil
}

// proxy follows the credential's proxy and noProxy, or else the environment's.
func (c *Credential) proxy() func(*url.URL) (*url.URL, error) {
	address := strings.TrimSpace(c.data["proxy"])
	if address == "" {
		return httpproxy.FromEnvironment().ProxyFunc()
	}
	return (&httpproxy.Config{HTTPProxy: address, HTTPSProxy: address, NoProxy: c.data["noProxy"]}).ProxyFunc()
}

func explainTLS(err error) error {
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return errors.New("its TLS certificate is from an unknown authority; add that to argocd-tls-certs-cm or the configuration")
	}
	return err
}

func newDialer() *net.Dialer {
	return &net.Dialer{
		Timeout: 30 * time.Second,
		Control: func(_, address string, _ syscall.RawConn) error { return checkAddress(address) },
	}
}

// checkAddress keeps a URL in someone's repository from reading the cloud's metadata service, and so our identity.
func checkAddress(address string) error {
	parsed, err := netip.ParseAddrPort(address)
	if ip := parsed.Addr().Unmap(); err == nil && (ip.IsLinkLocalUnicast() || metadataRange.Contains(ip)) {
		return errors.New("link-local and cloud metadata addresses are refused")
	}
	return nil
}

var metadataRange = netip.MustParsePrefix("fd00:ec2::/32")
