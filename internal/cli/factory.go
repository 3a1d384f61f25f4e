package cli

import "github.com/spf13/cobra"

func (a *app) factoryCommands() []*cobra.Command {
	return []*cobra.Command{a.digestCommand(), a.lanesCommand(), a.portfolioCommand(), a.dispatchCommand(), a.verifyCommand(), a.promptsCommand()}
}
