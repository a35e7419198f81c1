package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const samplingPeriod = 50 * time.Millisecond

// runWatchingMemory gives the highest sum of the resident memory of a process and its children, in bytes.
// Pages that they share count for each, so it errs on the high side.
func runWatchingMemory(command *exec.Cmd) (int64, error) {
	var output bytes.Buffer
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- command.Wait() }()
	var peak int64
	for ticks := time.Tick(samplingPeriod); ; {
		select {
		case <-ticks:
			peak = max(peak, resident(strconv.Itoa(command.Process.Pid)))
		case err := <-done:
			if err != nil {
				return 0, fmt.Errorf("%w: %s", err, &output)
			}
			return peak, nil
		}
	}
}

// resident passes over errors, as a process may end at any moment.
func resident(process string) int64 {
	var size, pages int64
	statistics, _ := os.ReadFile("/proc/" + process + "/statm")
	_, _ = fmt.Sscan(string(statistics), &size, &pages)
	total := pages * int64(os.Getpagesize())
	lists, _ := filepath.Glob("/proc/" + process + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += resident(child)
		}
	}
	return total
}
