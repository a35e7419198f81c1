//go:build !linux

package testargocd

import (
	"errors"
	"os/exec"
)

func startIsolated(*exec.Cmd) error { return errors.ErrUnsupported }

func raiseLoopback() error { return errors.ErrUnsupported }
