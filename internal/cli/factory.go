package cli

import "github.com/spf13/cobra"

func (a *app) factoryCommands() []*cobra.Command { return nil }
