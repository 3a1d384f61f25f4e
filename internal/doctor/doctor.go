// Package doctor checks a workspace's set-up, and says how to mend each fault.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"dogged/internal/agent"
	"dogged/internal/config"
	"dogged/internal/policy"
	"dogged/internal/proc"
	"dogged/internal/prompt"
	"dogged/internal/workbench"
	"dogged/internal/workspace"
	"dogged/internal/worktree"
)

// Status is how one part of the set-up stands.
type Status string

// The statuses. Dogged works in spite of a Warning.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Fault   Status = "fault"
)

// SubjectConfig is the subject of the finding on dogged.yaml.
const SubjectConfig = "config"

// Finding is the result of one check.
type Finding struct {
	Status  Status `json:"status"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
}

// callTimeout leaves a local model time to load.
const callTimeout = 2 * time.Minute

// Examine checks the workspace that holds dir. It stops at a fault that later checks depend on.
func Examine(ctx context.Context, dir string) []Finding {
	repo, err := worktree.Open(ctx, dir)
	if err != nil {
		return []Finding{{Fault, "git", err.Error(), "run this inside a git repository, or name one with -C"}}
	}
	findings := []Finding{{OK, "git", "repository at " + repo.Root, ""}}
	source, err := config.NewSource(repo.Root)
	if err != nil {
		return append(findings, Finding{Fault, SubjectConfig, err.Error(), "correct that line"})
	}
	ws, err := workspace.At(repo.Root)
	if err != nil {
		return append(findings, Finding{Fault, "home", err.Error(), "set HOME or XDG_STATE_HOME"})
	}
	cfg := source.Current()
	findings = append(findings, Finding{OK, SubjectConfig, "agents: " + cmp.Or(strings.Join(slices.Sorted(maps.Keys(cfg.Agents)), ", "), "none"), ""}, examineSandbox(cfg))
	if len(cfg.Candidates(policy.Executor, cfg.Defaults.Routing)) == 0 {
		findings = append(findings, Finding{Fault, "executor", "none", config.ErrNoExecutor.Error()})
	}
	return append(findings, examineAgents(ctx, workbench.Shop{Workspace: ws, Repo: repo, Pool: proc.NewPool(), Config: source})...)
}

func examineSandbox(cfg *config.Config) Finding {
	switch status := workbench.Sandbox(cfg); {
	case status.On:
		return Finding{OK, "sandbox", "on (bubblewrap)", ""}
	case cfg.Sandbox == config.SandboxRequired:
		return Finding{Fault, "sandbox", "required, and off", status.Detail}
	default:
		return Finding{Warning, "sandbox", "off, so agents can reach all that you can", status.Detail}
	}
}

func examineAgents(ctx context.Context, shop workbench.Shop) []Finding {
	defer shop.Pool.Close()
	cfg := shop.Config.Current()
	names := slices.Collect(maps.Keys(cfg.Agents))
	for _, role := range policy.Executor.Options() {
		names = append(names, cfg.Candidates(role, cfg.Defaults.Routing)...)
	}
	slices.Sort(names)
	names = slices.Compact(names)

	findings := make([]Finding, len(names))
	var calls sync.WaitGroup
	for i, name := range names {
		settings, _ := cfg.Agent(name)
		calls.Go(func() {
			findings[i] = examineAgent(ctx, shop, settings)
			findings[i].Subject = "agent " + name
		})
	}
	calls.Wait()
	return findings
}

func examineAgent(ctx context.Context, shop workbench.Shop, settings agent.Config) Finding {
	var lacking string
	if settings.Command, lacking = anchor(ctx, shop.Repo, settings.Command, shop.Config.Current().Defaults.Copy); lacking != "" {
		return Finding{Status: Fault, Detail: lacking + " is not committed, so no task's worktree has it", Fix: "commit it, or give its absolute path"}
	}
	result, err := call(ctx, shop, settings)
	return judge(settings, result, err)
}

// call runs an agent as a task would, in the sandbox, so that a sign-in which that hides shows up.
func call(ctx context.Context, shop workbench.Shop, settings agent.Config) (agent.Result, error) {
	dir, err := os.MkdirTemp("", "dogged-doctor-")
	if err != nil {
		return agent.Result{}, err
	}
	defer os.RemoveAll(dir)
	return agent.Run(ctx, shop.Pool, agent.Request{
		Config: settings, Role: string(policy.Reporter), Step: string(prompt.Report), TaskID: "doctor", ReadOnly: true,
		Prompt:  "This is a test of the connection. Use no tools, and reply with the one word: ready\n",
		WorkDir: dir, RunDir: filepath.Join(dir, "run"), Timeout: callTimeout, Jail: shop.ReadOnlyJail(settings.Reveal...),
		FallbackReady: policy.RateLimit.Options(),
	})
}

func judge(settings agent.Config, result agent.Result, err error) Finding {
	switch outage := result.Outage; {
	case err != nil:
		return Finding{Status: Fault, Detail: err.Error(), Fix: "see that the temporary folder has room"}
	case result.NotStarted:
		return Finding{Status: Fault, Detail: result.Failure, Fix: "install it, or give its path as `command` in " + config.FileName}
	case result.Failure != "":
		return Finding{Status: Fault, Detail: result.Failure, Fix: "check its `model` and `args`, and that it works when you run it yourself"}
	case outage == nil:
		return Finding{Status: OK, Detail: fmt.Sprintf("answered in %.1f s (model %s, family %s)",
			result.Ended.Sub(result.Started).Seconds(), cmp.Or(result.Model, "unknown"), cmp.Or(result.Family, "unknown"))}
	case outage.Trigger == policy.RateLimit:
		return Finding{Status: Warning, Detail: "rate-limited: " + outage.Cause, Fix: "wait for the reset, or give its roles a `fallback`"}
	case outage.Trigger == policy.AuthError:
		return Finding{Status: Fault, Detail: "not signed in: " + outage.Cause,
			Fix: fmt.Sprintf("sign in to %s, or put its API key in the environment: the sandbox hides keyrings and cloud credentials unless `reveal` names them", settings.Kind)}
	default:
		return Finding{Status: Fault, Detail: "cannot connect: " + outage.Cause, Fix: "start its model server, or correct its address"}
	}
}
