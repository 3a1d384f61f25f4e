package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dogged/internal/config"
	"dogged/internal/policy"
	"dogged/internal/task"
	"dogged/internal/workbench"
)

// settings says what the work may cost, and what guards it.
func (a *app) settings(cfg *config.Config) [][]styled {
	var rows [][]styled
	for _, role := range policy.Executor.Options() {
		agents := plain(strings.Join(cfg.Candidates(role, cfg.Defaults.Routing), ", then "))
		if agents == "" {
			agents = a.out.warn("no agent: see `dogged doctor`")
		}
		rows = append(rows, []styled{plain(strings.ToUpper(string(role[:1])) + string(role[1:])), agents})
	}
	caps := []string{english.Plural(cfg.Concurrency, "run", "") + " at once", "no daily cost cap"}
	if cfg.MaxCostUSDPerDay > 0 {
		caps[1] = fmt.Sprintf("$%.2f a day", cfg.MaxCostUSDPerDay)
	}
	var unmeasured []string
	for _, name := range slices.Sorted(maps.Keys(cfg.Agents)) {
		agent := cfg.Agents[name]
		if agent.MaxCostUSDPerDay > 0 {
			caps = append(caps, fmt.Sprintf("%s $%.2f a day", name, agent.MaxCostUSDPerDay))
		}
		if agent.MaxConcurrency > 0 {
			caps = append(caps, fmt.Sprintf("%s %d at once", name, agent.MaxConcurrency))
		}
		if !agent.MeasuresCost() {
			unmeasured = append(unmeasured, name)
		}
	}
	rows = append(rows, []styled{"Caps", plain(strings.Join(caps, "; "))})
	if len(unmeasured) > 0 {
		rows = append(rows, []styled{"", a.out.warn("cost cannot be measured, and so is not capped, for: " + strings.Join(unmeasured, ", "))})
	}
	return append(rows, []styled{"Factory", plain(factoryCaps(cfg.Factory))}, a.sandboxRow(cfg))
}

func (a *app) sandboxRow(cfg *config.Config) []styled {
	if status := workbench.Sandbox(cfg); !status.On {
		return []styled{"Sandbox", a.out.warn("off: " + task.FirstLine(status.Detail, 200))}
	}
	return []styled{"Sandbox", "on"}
}

func factoryCaps(factory *config.Factory) string {
	if factory == nil {
		return "off, so no lane calls an agent: add a factory block to dogged.yaml"
	}
	caps := fmt.Sprintf("sweeps at %q; at most %d agent runs", factory.Cron, factory.MaxRunsPerDay)
	if factory.MaxCostUSDPerDay > 0 {
		caps += fmt.Sprintf(" and $%.2f", factory.MaxCostUSDPerDay)
	}
	return caps + " a day"
}
