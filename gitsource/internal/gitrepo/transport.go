package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/driftaudit/driftaudit/gitsource/internal/access"
)

const (
	service = "git-upload-pack"
	// maxAdvertisement is room for some millions of references.
	maxAdvertisement = 256 << 20
)

type httpConversation struct {
	do   func(method string, address *url.URL, body []byte) (*http.Response, error)
	refs io.Reader
	// base is where the first request ended up, after redirects.
	base *url.URL
}

func openHTTP(ctx context.Context, endpoint *access.Endpoint) (conversation, error) {
	c := &httpConversation{do: func(method string, address *url.URL, body []byte) (*http.Response, error) {
		request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		// Some servers speak the smart protocol only to an agent called git.
		request.Header.Set("User-Agent", "git/2.0 (driftaudit)")
		if body != nil {
			request.Header.Set("Content-Type", "application/x-"+service+"-request")
			request.Header.Set("Accept", "application/x-"+service+"-result")
		}
		response, err := endpoint.Do(request)
		if err == nil {
			context.AfterFunc(ctx, func() { response.Body.Close() })
		}
		return response, err
	}}
	address := endpoint.URL.JoinPath("info", "refs")
	address.RawQuery = "service=" + service
	response, err := c.do(http.MethodGet, address, nil) //nolint:bodyclose // It is closed with ctx.
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "application/x-"+service+"-advertisement") {
		return nil, errors.New("it did not answer as a Git server does; it may be a login page, or a server of plain files")
	}
	c.refs, c.base = io.LimitReader(response.Body, maxAdvertisement), response.Request.URL.JoinPath("..", "..")
	c.base.RawQuery = ""
	return c, nil
}

func (c *httpConversation) advertisement() io.Reader { return c.refs }
func (c *httpConversation) explain(err error) error  { return err }

func (c *httpConversation) send(request []byte) (io.Reader, error) {
	// Reading to the end lets the connection be used again.
	_, _ = io.Copy(io.Discard, c.refs)
	response, err := c.do(http.MethodPost, c.base.JoinPath(service), request) //nolint:bodyclose // It is closed with ctx.
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

type sshConversation struct {
	in          io.Writer
	out         io.Reader
	lastRemarks chan string
}

func openSSH(ctx context.Context, endpoint *access.Endpoint) (conversation, error) {
	client, err := endpoint.DialSSH(ctx)
	if err != nil {
		return nil, err
	}
	session, err := client.NewSession()
	if err != nil {
		return nil, err
	}
	in, inErr := session.StdinPipe()
	out, outErr := session.StdoutPipe()
	remarks, remarksErr := session.StderrPipe()
	if err := errors.Join(inErr, outErr, remarksErr); err != nil {
		return nil, err
	}
	c := &sshConversation{in: in, out: out, lastRemarks: make(chan string, 1)}
	go func() {
		text, _ := io.ReadAll(io.LimitReader(remarks, 300))
		c.lastRemarks <- strings.Join(strings.Fields(string(text)), " ")
		_, _ = io.Copy(io.Discard, remarks)
	}()
	path := endpoint.URL.Path
	if strings.HasPrefix(path, "/~") {
		path = path[1:]
	}
	if strings.HasPrefix(path, "-") {
		return nil, errors.New("its path starts with a dash, which the server would take for an option")
	}
	return c, session.Start(service + " '" + strings.ReplaceAll(path, "'", `'\''`) + "'")
}

func (c *sshConversation) advertisement() io.Reader { return io.LimitReader(c.out, maxAdvertisement) }

func (c *sshConversation) send(request []byte) (io.Reader, error) {
	_, err := c.in.Write(request)
	return c.out, err
}

func (c *sshConversation) explain(err error) error {
	select {
	case remarks := <-c.lastRemarks:
		if strings.Contains(remarks, "not our ref") {
			return errNotOurs
		}
		if remarks != "" && !errors.Is(err, errNotOurs) {
			return fmt.Errorf("the server said: %s", remarks)
		}
	case <-time.After(time.Second):
	}
	return err
}
