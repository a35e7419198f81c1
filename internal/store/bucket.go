package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // Each driver registers its URL scheme.
	_ "gocloud.dev/blob/s3blob"
)

// contentTypes lets a browser show a report straight from the bucket.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".json": "application/json",
	".yaml": "text/plain; charset=utf-8",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// pageSize is the most keys that S3 gives at once.
const pageSize = 1000

// bucket is a Store in the cloud. None of the three drivers holds anything that needs closing.
type bucket struct {
	blobs        *blob.Bucket
	silenceLimit time.Duration
}

func openBucket(ctx context.Context, address *url.URL, prefix string) (Store, error) {
	blobs, err := openDriver(ctx, address)
	if err != nil {
		// The error quotes the URL, into whose parameters someone may have pasted a token.
		return nil, printable(errors.New(strings.ReplaceAll(err.Error(), " "+address.String(), "")))
	}
	if prefix != "" {
		blobs = blob.PrefixedBucket(blobs, prefix+"/")
	}
	return bucket{blobs, silenceLimit}, nil
}

func openDriver(ctx context.Context, address *url.URL) (*blob.Bucket, error) {
	if address.Scheme == "gs" {
		return openGoogle(ctx, address)
	}
	return blob.OpenBucket(context.WithoutCancel(ctx), address.String())
}

// Create is bounded by ctx alone: the clients buffer an upload, so a slow one looks like silence.
func (b bucket) Create(ctx context.Context, key string, write func(io.Writer) error) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	options := &blob.WriterOptions{IfNotExist: true, ContentType: contentTypes[path.Ext(key)], MaxConcurrency: 2}
	w, err := b.blobs.NewWriter(ctx, key, options)
	if err != nil {
		return printable(err)
	}
	if err = write(w); err != nil {
		// Closing alone would store what was written so far.
		abort()
		_ = w.Close()
	} else {
		err = w.Close()
	}
	if keyTaken(err) {
		return fmt.Errorf("%s: %w", key, fs.ErrExist)
	}
	return printable(err)
}

func (b bucket) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	ctx, watch := b.watch(ctx)
	var reader *blob.Reader
	err := watch.await(func() (err error) {
		reader, err = b.blobs.NewReader(ctx, key, &blob.ReaderOptions{BeforeRead: quietS3})
		return err
	})
	if err == nil {
		return &objectReader{body: reader, watch: watch}, nil
	}
	watch.cancel()
	if keyAbsent(err) {
		return nil, fmt.Errorf("%s: %w", key, fs.ErrNotExist)
	}
	return nil, printable(err)
}

// objectReader treats each read as a request: Azure's client makes a new one when a download breaks off.
type objectReader struct {
	body  io.ReadCloser
	watch watchdog
	// err is kept, as a later read would only say that the request was cancelled.
	err error
}

func (r *objectReader) Read(buffer []byte) (n int, _ error) {
	if r.err == nil {
		r.err = r.watch.await(func() (err error) {
			n, err = r.body.Read(buffer)
			return err
		})
	}
	if r.err == io.EOF { //nolint:errorlint // A wrapped EOF is a cut connection.
		return n, io.EOF
	}
	return n, printable(r.err)
}

func (r *objectReader) Close() error {
	defer r.watch.cancel()
	return printable(r.body.Close())
}

// quietS3 keeps the S3 client from printing a line for each object that comes without a checksum of S3's own.
func quietS3(as func(any) bool) error {
	var options *[]func(*s3.Options)
	if as(&options) {
		*options = append(*options, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	}
	return nil
}

func (b bucket) List(ctx context.Context, dir string) ([]string, error) {
	ctx, watch := b.watch(ctx)
	defer watch.cancel()
	var keys []string
	prefix := strings.TrimPrefix(dir+"/", "./")
	// The iterator ends with io.EOF, and so does a cut connection. Pages end with an empty token.
	for token := blob.FirstPageToken; len(token) > 0; {
		var objects []*blob.ListObject
		err := watch.await(func() (err error) {
			objects, token, err = b.blobs.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix})
			return err
		})
		if err != nil {
			return nil, printable(err)
		}
		for _, object := range objects {
			// Web consoles mark a folder with an object of its name.
			if !strings.HasSuffix(object.Key, "/") {
				keys = append(keys, object.Key)
			}
		}
	}
	slices.Sort(keys)
	return keys, nil
}

func (b bucket) Delete(ctx context.Context, key string) error {
	ctx, watch := b.watch(ctx)
	defer watch.cancel()
	if err := watch.await(func() error { return b.blobs.Delete(ctx, key) }); !keyAbsent(err) {
		return printable(err)
	}
	return nil
}

func (bucket) Discard(string) {}
