package realcli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// stageVariable tells the test binary how far it has come.
const (
	stageVariable = "REALCLI_STAGE"
	stageNetwork  = "network"
	stageReady    = "ready"
)

// commonPrograms are what the private PATH takes from the machine's, where it has them.
var commonPrograms = strings.Fields(`awk basename bash bwrap cat chmod chromium cp cut date dirname env false find git grep head
	id kill ln ls mkdir mktemp mv node printf ps readlink rg rm sed seq sh sleep sort tail tee test touch tr true uname wc which xargs yes`)

// Isolated reports whether this process is the one that Main isolated.
func Isolated() bool { return os.Getenv(stageVariable) == stageReady }

// Main runs the tests in a copy of this process that has a network namespace
// with only loopback, a fresh HOME, a private PATH, and no other variables than
// $DOGGED_TEST_TOOLS and env ("NAME=value"). Call it from TestMain, and exit with
// its result. Work that needs the machine, such as go build, belongs before it,
// under "if !realcli.Isolated()".
func Main(m *testing.M, env ...string) int {
	var err error
	switch os.Getenv(stageVariable) {
	case stageReady:
		return m.Run()
	case stageNetwork:
		err = enterNetwork()
	default:
		err = runIsolated(env)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return max(exit.ExitCode(), 1)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "isolate the tests:", err)
		return 1
	}
	return 0
}

func runIsolated(env []string) error {
	home, err := os.MkdirTemp("", "dogged-test-home-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	bin := filepath.Join(home, "bin")
	if err := linkCommonPrograms(bin); err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env = append([]string{
		stageVariable + "=" + stageNetwork, "HOME=" + home, "PATH=" + bin, toolsVariable + "=" + os.Getenv(toolsVariable),
	}, env...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return runInNewNetwork(cmd)
}

func linkCommonPrograms(bin string) error {
	if err := os.Mkdir(bin, 0o755); err != nil {
		return err
	}
	for _, name := range commonPrograms {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
