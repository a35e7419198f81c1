package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"gocloud.dev/blob/driver"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/storage/v1"
)

// NewRangeReader reads a whole object, as a Store asks for no less.
func (g google) NewRangeReader(ctx context.Context, key string, _, _ int64, _ *driver.ReaderOptions) (driver.Reader, error) {
	d := &googleDownload{ctx: ctx, call: g.objects.Get(g.bucket, key).Context(ctx), again: googleRetries()}
	response, err := d.request() //nolint:bodyclose // Close does.
	if err != nil {
		return nil, err
	}
	d.ReadCloser = response.Body
	// Only the same generation has the rest of these bytes, and bytes that were unzipped on the way have no offset.
	if generation, err := strconv.ParseInt(response.Header.Get("X-Goog-Generation"), 10, 64); err == nil && !response.Uncompressed {
		d.call, d.resumable = d.call.Generation(generation), true
	}
	return d, nil
}

// googleDownload goes on where a connection was cut.
type googleDownload struct {
	io.ReadCloser
	ctx       context.Context
	call      *storage.ObjectsGetCall
	again     func(error) bool
	resumable bool
	offset    int64
}

func (d *googleDownload) request() (response *http.Response, err error) {
	err = retried(d.ctx, func() (err error) {
		response, err = d.call.Download() //nolint:bodyclose // The caller does.
		return err
	})
	return response, err
}

func (d *googleDownload) Read(buffer []byte) (int, error) {
	n, err := d.ReadCloser.Read(buffer)
	d.offset += int64(n)
	if errors.Is(err, io.EOF) || !d.resumable || !d.again(err) {
		return n, err
	}
	d.call.Header().Set("Range", fmt.Sprintf("bytes=%d-", d.offset))
	rest, restErr := d.request()
	if restErr != nil {
		return n, err
	}
	if rest.StatusCode != http.StatusPartialContent {
		return n, errors.Join(err, rest.Body.Close())
	}
	_ = d.Close()
	d.ReadCloser = rest.Body
	return n, nil
}

func (*googleDownload) Attributes() *driver.ReaderAttributes { return &driver.ReaderAttributes{} }
func (*googleDownload) As(any) bool                          { return false }

// NewTypedWriter never replaces an object. One whose context is cancelled before Close stores nothing.
func (g google) NewTypedWriter(ctx context.Context, key, contentType string, _ *driver.WriterOptions) (driver.Writer, error) {
	content, writer := io.Pipe()
	upload := googleUpload{writer, make(chan error, 1)}
	go func() {
		_, err := g.objects.Insert(g.bucket, &storage.Object{Name: key, ContentType: contentType}).Context(ctx).IfGenerationMatch(0).
			Media(content, googleapi.ContentType(contentType), googleapi.EnableAutoChecksum()).WithRetry(nil, googleRetries()).Do()
		content.CloseWithError(err)
		upload.done <- err
	}()
	return upload, nil
}

type googleUpload struct {
	*io.PipeWriter
	done chan error
}

func (u googleUpload) Close() error { return errors.Join(u.PipeWriter.Close(), <-u.done) }
