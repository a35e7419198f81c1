package tests3

import "syscall"

// endWithParent keeps a test that panics from leaving the server behind.
func endWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
