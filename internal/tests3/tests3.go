// Package tests3 runs a real S3 server, SeaweedFS, on loopback for tests.
package tests3

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	accessKey    = "test-access-key"
	secretKey    = "test-secret-key"
	region       = "us-east-1"
	sharedBucket = "evidence"
	startTimeout = 90 * time.Second
)

// Server is the one S3 server of a test binary.
type Server struct {
	// Endpoint is its http address.
	Endpoint string
	Client   *s3.Client

	dir     string
	process *exec.Cmd
	// sockets are those that it makes outside dir.
	sockets []string
}

var (
	once     sync.Once
	shared   *Server
	errStart error
)

// Shared starts the server at its first call, and points this process's AWS credentials at it. Call Stop in TestMain.
func Shared(t testing.TB) *Server {
	t.Helper()
	program, err := exec.LookPath("weed")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("no S3 server: put SeaweedFS's weed on PATH (conda-forge has it as seaweedfs)")
	}
	once.Do(func() {
		if errStart = err; err == nil {
			shared = &Server{}
			errStart = shared.start(program)
		}
	})
	if errStart != nil {
		t.Fatalf("starting the S3 server: %v", errStart)
	}
	return shared
}

// Stop ends the server, if it was started.
func Stop() {
	if shared == nil {
		return
	}
	if shared.process != nil && shared.process.Process != nil {
		_ = shared.process.Process.Kill()
		_ = shared.process.Wait()
	}
	for _, path := range append(shared.sockets, shared.dir) {
		_ = os.RemoveAll(path)
	}
}

// Env holds the variables with which a process uses static credentials, and looks for no others.
func Env() []string {
	return []string{
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey, "AWS_SESSION_TOKEN=", "AWS_PROFILE=",
		"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "AWS_EC2_METADATA_DISABLED=true",
	}
}

// URL gives the s3:// URL of an empty prefix.
func (s *Server) URL() string { return URL(s.Endpoint, sharedBucket) }

// URL gives the s3:// URL of an empty prefix in a bucket, at an endpoint such as a proxy's.
func URL(endpoint, bucket string) string {
	query := url.Values{"endpoint": {endpoint}, "region": {region}, "use_path_style": {"true"}}
	return fmt.Sprintf("s3://%s/test-%d?%s", bucket, time.Now().UnixNano(), query.Encode())
}

func (s *Server) start(program string) (err error) {
	if s.dir, err = os.MkdirTemp("", "s3"); err != nil {
		return err
	}
	for _, variable := range Env() {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	arguments, err := s.arguments()
	if err != nil {
		return err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close()
	s.process = exec.Command(program, arguments...)
	s.process.Dir, s.process.Stdout, s.process.Stderr, s.process.SysProcAttr = s.dir, log, log, endWithParent()
	if err := s.process.Start(); err != nil {
		return err
	}
	s.Client = s3.New(s3.Options{
		BaseEndpoint: &s.Endpoint, Region: region, UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
	})
	if err := s.awaitReady(); err != nil {
		output, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

func (s *Server) arguments() ([]string, error) {
	identities := filepath.Join(s.dir, "identities.json")
	config := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}],
		"actions": ["Admin", "Read", "Write", "List", "Tagging"]}]}`, accessKey, secretKey)
	if err := os.WriteFile(identities, []byte(config), 0o600); err != nil {
		return nil, err
	}
	arguments := []string{
		"-logtostderr", "server", "-s3", "-dir=" + s.dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0",
		"-s3.config=" + identities, "-s3.port.iceberg=0",
		"-s3.localSocket=" + filepath.Join(s.dir, "s3.sock"), "-filer.localSocket=" + filepath.Join(s.dir, "filer.sock"),
	}
	for _, service := range []string{"master", "volume", "filer", "s3"} {
		for _, flag := range []string{"port.grpc", "port"} {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return nil, err
			}
			// Each stays taken until all are chosen, so that no two are the same.
			defer listener.Close()
			_, port, _ := net.SplitHostPort(listener.Addr().String())
			arguments = append(arguments, fmt.Sprintf("-%s.%s=%s", service, flag, port))
			if flag == "port.grpc" {
				s.sockets = append(s.sockets, fmt.Sprintf("/tmp/seaweedfs-%s-grpc-%s.sock", service, port))
			} else if service == "s3" {
				s.Endpoint = "http://" + listener.Addr().String()
			}
		}
	}
	return arguments, nil
}

// awaitReady waits until an object can be stored, which SeaweedFS allows 15 seconds after it has started.
func (s *Server) awaitReady() error {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	for {
		_, createErr := s.Client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: aws.String(sharedBucket)})
		_, err := s.Client.PutObject(ctx, &s3.PutObjectInput{Bucket: aws.String(sharedBucket), Key: aws.String("ready"), Body: strings.NewReader("ready")})
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return errors.Join(createErr, err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}
