//go:build !linux

package realcli

import (
	"errors"
	"os/exec"
)

var errNoNamespaces = errors.New("tests of the real CLIs need Linux's network namespaces")

func runInNewNetwork(*exec.Cmd) error { return errNoNamespaces }

func enterNetwork() error { return errNoNamespaces }
