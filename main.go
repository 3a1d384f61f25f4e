// Dogged keeps AI agents working while their owner is away.
package main

import (
	"os"

	_ "dogged/internal/ballast"
	"dogged/internal/cli"
)

func main() {
	os.Exit(cli.ExitCode(cli.Run(os.Args[1:])))
}
