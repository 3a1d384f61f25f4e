package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// BinaryVariable names the dogged binary under test. The Makefile sets it, so that it is linked once.
const BinaryVariable = "DOGGED_TEST_BINARY"

// Main builds the binary, unless BinaryVariable names one, and returns what run returns. Call it
// from TestMain with m.Run.
func Main(run func() int) int {
	if os.Getenv(BinaryVariable) != "" {
		return run()
	}
	dir, err := os.MkdirTemp("", "dogged-binary-")
	if err == nil {
		defer os.RemoveAll(dir)
		binary := filepath.Join(dir, "dogged")
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "dogged")
		build.Stderr = os.Stderr
		if err = build.Run(); err == nil {
			err = os.Setenv(BinaryVariable, binary)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "build dogged:", err)
		return 1
	}
	return run()
}

// Binary returns the path of the binary under test.
func Binary() string { return os.Getenv(BinaryVariable) }
