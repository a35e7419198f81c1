//go:build !linux

package tests3

import "syscall"

func endWithParent() *syscall.SysProcAttr { return nil }
