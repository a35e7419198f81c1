package gitrepo

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/sideband"
)

// errNotOurs is a server's refusal to hand out the commit that was asked for.
var errNotOurs = errors.New("the server would not send the commits that were asked for")

// conversation is one exchange with git-upload-pack. It ends with its context.
//
// go-git's own transports are not used, because they read the user's SSH configuration, cannot be stopped during an SSH
// handshake, and hide multi_ack by a setting for the whole process.
type conversation interface {
	// advertisement must be read before send is called.
	advertisement() io.Reader
	send(request []byte) (io.Reader, error)
	// explain adds to an error what the server said aside.
	explain(error) error
}

func (r *Repository) converse(ctx context.Context, talk func(conversation, *packp.AdvRefs) error) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	open := openHTTP
	if r.endpoint.URL.Scheme == "ssh" {
		open = openSSH
	}
	server, err := open(ctx, r.endpoint)
	if err != nil {
		return err
	}
	refs := packp.NewAdvRefs()
	stream := &watchedReader{reader: server.advertisement()}
	if err := refs.Decode(stream); err != nil && !errors.Is(err, packp.ErrEmptyAdvRefs) {
		return server.explain(errors.Join(stream.err, fmt.Errorf("it did not answer as a Git server does: %.200w", err)))
	}
	return talk(server, refs)
}

// watchedReader keeps a connection's error, which go-git's decoders flatten to text.
type watchedReader struct {
	reader io.Reader
	err    error
}

func (w *watchedReader) Read(buffer []byte) (int, error) {
	n, err := w.reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}

func (r *Repository) advertisement(ctx context.Context) (advertised *packp.AdvRefs, err error) {
	err = r.converse(ctx, func(_ conversation, refs *packp.AdvRefs) error {
		advertised = refs
		return nil
	})
	return advertised, err
}

func (r *Repository) download(ctx context.Context, step want) error {
	return r.converse(ctx, func(server conversation, refs *packp.AdvRefs) error {
		request := step.request(refs)
		if len(request.Wants) == 0 {
			return nil
		}
		var body bytes.Buffer
		if err := errors.Join(request.Encode(&body), pktline.NewEncoder(&body).EncodeString("done\n")); err != nil {
			return err
		}
		reply, err := server.send(body.Bytes())
		if err != nil {
			return err
		}
		stream := bufio.NewReader(reply)
		if err := skipToPack(stream); err != nil {
			return server.explain(err)
		}
		switch {
		case request.Capabilities.Supports(capability.Sideband64k):
			return r.store.add(ctx, sideband.NewDemuxer(sideband.Sideband64k, stream))
		case request.Capabilities.Supports(capability.Sideband):
			return r.store.add(ctx, sideband.NewDemuxer(sideband.Sideband, stream))
		}
		return r.store.add(ctx, stream)
	})
}

// skipToPack reads past the list of shallow commits, up to the NAK that answers a request with no "have" lines.
func skipToPack(stream io.Reader) error {
	lines := pktline.NewScanner(stream)
	for lines.Scan() {
		if line := string(lines.Bytes()); strings.HasPrefix(line, "NAK") {
			return nil
		} else if strings.HasPrefix(line, "ERR ") {
			return errNotOurs
		}
	}
	if _, refused := errors.AsType[*pktline.ErrorLine](lines.Err()); refused {
		return errNotOurs
	}
	return errors.Join(lines.Err(), io.ErrUnexpectedEOF)
}
