package main

import (
	"fmt"
	"os"
	"time"
)

// tick is the unit of /proc/stat.
const tick = 10 * time.Millisecond

// stolen gives the processor time that a virtual machine's host has withheld since boot.
func stolen() (time.Duration, error) {
	stat, err := os.ReadFile("/proc/stat")
	if err != nil {
		return 0, err
	}
	var other, steal int64
	if _, err := fmt.Sscanf(string(stat), "cpu %d %d %d %d %d %d %d %d", &other, &other, &other, &other, &other, &other, &other, &steal); err != nil {
		return 0, fmt.Errorf("reading /proc/stat: %w", err)
	}
	return time.Duration(steal) * tick, nil
}
