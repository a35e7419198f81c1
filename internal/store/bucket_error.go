package store

import (
	"errors"
	"net"
	"net/http"
	"regexp"

	"gocloud.dev/gcerrors"
)

var (
	// A request's parameters hold Azure's shared access signature.
	urlWithParameters = regexp.MustCompile(`(https?://[^\s"?]+)\?[^\s"]*`)
	// Azure's client quotes the whole response, whose body can repeat the signature.
	azureResponse = regexp.MustCompile(`(?s)\n-{20,}\nRESPONSE \d+: ([^\n]*)\nERROR CODE:? ([^\n]*)\n.*`)
)

// bucketError is a cloud client's error, told in one line that holds no credential.
type bucketError struct{ cause error }

func printable(err error) error {
	if err == nil {
		return nil
	}
	return bucketError{err}
}

func (e bucketError) Error() string {
	message := azureResponse.ReplaceAllString(e.cause.Error(), ": $1 ($2)")
	return urlWithParameters.ReplaceAllString(message, "$1")
}

func (e bucketError) Unwrap() error { return e.cause }

func keyTaken(err error) bool {
	// S3 answers 409 while another writer's request for the key is under way.
	var response interface{ HTTPStatusCode() int }
	if errors.As(err, &response) && response.HTTPStatusCode() == http.StatusConflict {
		return true
	}
	code := gcerrors.Code(err)
	return code == gcerrors.FailedPrecondition || code == gcerrors.AlreadyExists
}

func keyAbsent(err error) bool {
	// Azure's driver also says NotFound when a name does not resolve.
	var lookup *net.DNSError
	return gcerrors.Code(err) == gcerrors.NotFound && !errors.As(err, &lookup)
}
