package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	_ "gocloud.dev/blob/azureblob" // Each driver registers its URL scheme.
	_ "gocloud.dev/blob/gcsblob"
	_ "gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
)

// contentTypes lets a browser show a report straight from the bucket.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".json": "application/json",
	".yaml": "text/plain; charset=utf-8",
	".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// bucket is a Store in the cloud. None of the three drivers holds anything that needs closing.
type bucket struct{ blobs *blob.Bucket }

func openBucket(ctx context.Context, address *url.URL, prefix string) (Store, error) {
	// Google's client keeps the context for renewing its token, which it must still do after an audit has timed out.
	blobs, err := blob.OpenBucket(context.WithoutCancel(ctx), address.String())
	if err != nil {
		// The error quotes the URL, into whose parameters someone may have pasted a token.
		return nil, errors.New(strings.ReplaceAll(err.Error(), " "+address.String(), ""))
	}
	if prefix != "" {
		blobs = blob.PrefixedBucket(blobs, prefix+"/")
	}
	return bucket{blobs}, nil
}

func (b bucket) Create(ctx context.Context, key string, write func(io.Writer) error) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	options := &blob.WriterOptions{IfNotExist: true, ContentType: contentTypes[path.Ext(key)], MaxConcurrency: 2}
	w, err := b.blobs.NewWriter(ctx, key, options)
	if err != nil {
		return err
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
	return err
}

func keyTaken(err error) bool {
	// S3 answers 409 while another writer's request for the key is under way.
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) && response.HTTPStatusCode() == http.StatusConflict {
		return true
	}
	code := gcerrors.Code(err)
	return code == gcerrors.FailedPrecondition || code == gcerrors.AlreadyExists
}

func (b bucket) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	reader, err := b.blobs.NewReader(ctx, key, &blob.ReaderOptions{BeforeRead: quietS3})
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, fmt.Errorf("%s: %w", key, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	return reader, nil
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
	var keys []string
	objects := b.blobs.List(&blob.ListOptions{Prefix: dir + "/"})
	for {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			slices.Sort(keys)
			return keys, nil
		}
		if err != nil {
			return nil, err
		}
		// Web consoles mark a folder with an object of its name.
		if !strings.HasSuffix(object.Key, "/") {
			keys = append(keys, object.Key)
		}
	}
}

func (b bucket) Delete(ctx context.Context, key string) error {
	if err := b.blobs.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

func (bucket) Discard(string) {}
