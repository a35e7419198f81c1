package store

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/googleapis/gax-go/v2"
	"gocloud.dev/blob"
	"gocloud.dev/blob/driver"
	"gocloud.dev/gcerrors"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	"google.golang.org/api/storage/v1"
)

// googleAttempts bounds the tries of one request. The other two clouds' clients have such a bound of their own.
const googleAttempts = 4

// google drives Cloud Storage through Google's client of the JSON API. gocloud's own driver uses the larger client,
// whose gRPC, xDS and telemetry are a sixth of the time that this program takes to build.
type google struct {
	objects *storage.ObjectsService
	bucket  string
}

func openGoogle(ctx context.Context, address *url.URL) (*blob.Bucket, error) {
	options, err := googleOptions(address.Query())
	if err != nil {
		return nil, err
	}
	// The client keeps the context for renewing its token, which it must still do after an audit has timed out.
	service, err := storage.NewService(context.WithoutCancel(ctx), options...)
	if err != nil {
		return nil, err
	}
	return blob.NewBucket(google{service.Objects, address.Host}), nil
}

// googleOptions takes the parameters and the variable that gocloud's driver takes.
func googleOptions(query url.Values) ([]option.ClientOption, error) {
	options := []option.ClientOption{option.WithScopes(storage.CloudPlatformScope)}
	for name := range query {
		value := query.Get(name)
		isOn, _ := strconv.ParseBool(value)
		switch {
		case name == "anonymous" && isOn, name == "access_id" && value == "-":
			options = append(options, option.WithoutAuthentication())
		case name == "universe_domain":
			options = append(options, option.WithUniverseDomain(value))
		case name == "zonal" && isOn:
			return nil, errors.New("a zonal bucket cannot be used: give a regional or multi-region one")
		case !slices.Contains([]string{"anonymous", "access_id", "private_key_path", "grpc", "zonal"}, name):
			return nil, fmt.Errorf("invalid query parameter %q", name)
		}
	}
	if emulator := os.Getenv("STORAGE_EMULATOR_HOST"); emulator != "" {
		if !strings.Contains(emulator, "://") {
			emulator = "http://" + emulator
		}
		options = append(options, option.WithoutAuthentication(), option.WithEndpoint(strings.TrimSuffix(emulator, "/")+"/storage/v1/"))
	}
	return options, nil
}

func googleStatus(err error) int {
	if answer, ok := errors.AsType[*googleapi.Error](err); ok {
		return answer.Code
	}
	return 0
}

// googleRetries says, of each error in turn, whether to try again.
func googleRetries() func(error) bool {
	attempts := 0
	return func(err error) bool {
		status := googleStatus(err)
		isBusy := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests
		isRefused := status != 0 && status < http.StatusInternalServerError && !isBusy
		if err == nil || isRefused {
			return false
		}
		attempts++
		return attempts < googleAttempts
	}
}

func retried(ctx context.Context, request func() error) error {
	backoff := gax.Backoff{Initial: time.Second}
	for again := googleRetries(); ; {
		if err := request(); !again(err) || gax.Sleep(ctx, backoff.Pause()) != nil {
			return err
		}
	}
}

func (g google) ListPaged(ctx context.Context, options *driver.ListOptions) (*driver.ListPage, error) {
	call := g.objects.List(g.bucket).Context(ctx).Prefix(options.Prefix).MaxResults(int64(options.PageSize))
	var listed *storage.Objects
	err := retried(ctx, func() (err error) {
		listed, err = call.PageToken(string(options.PageToken)).Do()
		return err
	})
	if err != nil {
		return nil, err
	}
	page := &driver.ListPage{NextPageToken: []byte(listed.NextPageToken)}
	for _, object := range listed.Items {
		page.Objects = append(page.Objects, &driver.ListObject{Key: object.Name})
	}
	return page, nil
}

func (g google) Delete(ctx context.Context, key string, _ *driver.DeleteOptions) error {
	return retried(ctx, func() error { return g.objects.Delete(g.bucket, key).Context(ctx).Do() })
}

func (google) ErrorCode(err error) gcerrors.ErrorCode {
	switch googleStatus(err) {
	case http.StatusNotFound:
		return gcerrors.NotFound
	case http.StatusPreconditionFailed:
		return gcerrors.FailedPrecondition
	default:
		return gcerrors.Unknown
	}
}

// A Store calls none of the rest.

func (google) As(any) bool             { return false }
func (google) ErrorAs(error, any) bool { return false }
func (google) Close() error            { return nil }

func (google) Attributes(context.Context, string) (*driver.Attributes, error) {
	return nil, errors.ErrUnsupported
}

func (google) Copy(context.Context, string, string, *driver.CopyOptions) error {
	return errors.ErrUnsupported
}

func (google) SignedURL(context.Context, string, *driver.SignedURLOptions) (string, error) {
	return "", errors.ErrUnsupported
}
