// Package config reads dogged.yaml and task files, and knows every default.
package config

import (
	"time"

	"dogged/internal/agent"
	"dogged/internal/policy"
	"dogged/internal/task"
)

// FileName is the config file at a workspace's root. It is optional.
const FileName = "dogged.yaml"

// Config is dogged.yaml with every default filled in.
type Config struct {
	Agents map[string]agent.Config `json:"agents"`
	Roles  Roles                   `json:"roles"`

	OnRateLimit       policy.Response `json:"on_rate_limit"`
	OnConnectionError policy.Response `json:"on_connection_error"`
	CoolDown          task.Duration   `json:"cool_down"`
	MaxCoolDown       task.Duration   `json:"max_cool_down"`

	Concurrency      int           `json:"concurrency"`
	MaxCostUSDPerDay float64       `json:"max_cost_usd_per_day"`
	SilenceTimeout   task.Duration `json:"silence_timeout"`
	Defaults         task.Spec     `json:"defaults"`

	Profiles           policy.Profiles                 `json:"profiles"`
	Classes            map[policy.Class]policy.Profile `json:"classes"`
	ReviewRepairRounds int                             `json:"review_repair_rounds"`
	ApprovalRequests   int                             `json:"approval_requests"`
	BlockerExtensions  int                             `json:"blocker_extensions"`
	RetryPlannedDelay  task.Duration                   `json:"retry_planned_delay"`
	AntiPatterns       AntiPatterns                    `json:"antipatterns"`

	Sandbox  Sandbox  `json:"sandbox"`
	Browser  string   `json:"browser"`
	Notify   Notify   `json:"notify"`
	Factory  *Factory `json:"factory"`
	Ports    Ports    `json:"ports"`
	Temporal Temporal `json:"temporal"`
	Remote   string   `json:"remote"`
}

// Roles says which agents fill each role. One left out uses the executor's.
type Roles struct {
	Executor  Role `json:"executor"`
	Commander Role `json:"commander"`
	Critic    Role `json:"critic"`
	Reporter  Role `json:"reporter"`
}

// Role names an agent and the one that stands in for it.
type Role struct {
	Agent    string `json:"agent"`
	Fallback string `json:"fallback"`
}

// AntiPatterns tunes the registry.
type AntiPatterns struct {
	SkipAt           int `json:"skip_at"`
	ArchiveAfterDays int `json:"archive_after_days"`
}

// Sandbox says whether agents, checks and setup run in bubblewrap.
type Sandbox string

// The sandbox settings.
const (
	SandboxAuto     Sandbox = "auto"
	SandboxRequired Sandbox = "required"
	SandboxOff      Sandbox = "off"
)

// Options lists the sandbox settings.
func (Sandbox) Options() []Sandbox { return []Sandbox{SandboxAuto, SandboxRequired, SandboxOff} }

// UnmarshalText accepts a sandbox setting in any letter case.
func (s *Sandbox) UnmarshalText(text []byte) (err error) {
	*s, err = policy.Choose("sandbox setting", string(text), s.Options()...)
	return err
}

// Notify says where notifications go.
type Notify struct {
	Command string `json:"command"`
	Webhook string `json:"webhook"`
}

// Factory lets the lanes call agents. Without it they call none.
type Factory struct {
	Theme            string    `json:"theme"`
	Sources          task.List `json:"sources"`
	Cron             string    `json:"cron"`
	MaxRunsPerDay    int       `json:"max_runs_per_day"`
	MaxCostUSDPerDay float64   `json:"max_cost_usd_per_day"`
	PilotShare       float64   `json:"pilot_share"`

	MaxCycles      int             `json:"max_cycles"`
	LaneWait       task.Duration   `json:"lane_wait"`
	DiscoveryFloor int             `json:"discovery_floor"`
	Rests          []task.Duration `json:"rests"`

	TopN              int `json:"top_n"`
	Watchlist         int `json:"watchlist"`
	MaxParkedPilots   int `json:"max_parked_pilots"`
	PromptReviewAfter int `json:"prompt_review_after"`
	MaxLearnings      int `json:"max_learnings"`
	Backups           int `json:"backups"`
}

// Ports are the preferred ports. One that is taken is replaced by a free one.
type Ports struct {
	Temporal   int `json:"temporal"`
	TemporalUI int `json:"temporal_ui"`
	Dashboard  int `json:"dashboard"`
}

// Temporal chooses an outside Temporal service. With no address, the embedded one is used.
type Temporal struct {
	Address   string `json:"address"`
	Namespace string `json:"namespace"`
}

// Default returns the config of a workspace with no file and no agents.
func Default() Config {
	rules := policy.DefaultRules()
	return Config{
		OnRateLimit:        policy.Fallback,
		OnConnectionError:  policy.Stop,
		CoolDown:           task.Duration(30 * time.Second),
		MaxCoolDown:        task.Duration(30 * time.Minute),
		Concurrency:        2,
		SilenceTimeout:     task.Duration(15 * time.Minute),
		Defaults:           task.Spec{Timeout: task.Duration(time.Hour)},
		Profiles:           rules.Profiles,
		ReviewRepairRounds: rules.RepairRounds,
		ApprovalRequests:   rules.ApprovalRequests,
		BlockerExtensions:  rules.Extensions,
		RetryPlannedDelay:  task.Duration(rules.RetryDelay),
		AntiPatterns:       AntiPatterns{SkipAt: rules.SkipAt, ArchiveAfterDays: 90},
		Sandbox:            SandboxAuto,
		Ports:              Ports{Temporal: 7233, TemporalUI: 8233, Dashboard: 8234},
		Temporal:           Temporal{Namespace: "default"},
	}
}

// DefaultFactory returns what a factory block holds before its own fields are read.
func DefaultFactory() Factory {
	const hour = task.Duration(time.Hour)
	return Factory{
		Cron: "0 * * * *", MaxRunsPerDay: 24, MaxCostUSDPerDay: 10, PilotShare: 0.5,
		MaxCycles: 12, LaneWait: task.Duration(10 * time.Minute), DiscoveryFloor: 5, Rests: []task.Duration{2 * hour, 4 * hour, 8 * hour, 24 * hour},
		TopN: 10, Watchlist: 20, MaxParkedPilots: 3, PromptReviewAfter: 3, MaxLearnings: 20, Backups: 7,
	}
}

// Rules returns the numbers that a new task keeps to.
func (c *Config) Rules() policy.Rules {
	return policy.Rules{
		Profiles:         c.Profiles,
		RepairRounds:     c.ReviewRepairRounds,
		ApprovalRequests: c.ApprovalRequests,
		Extensions:       c.BlockerExtensions,
		SkipAt:           c.AntiPatterns.SkipAt,
		RetryDelay:       time.Duration(c.RetryPlannedDelay),
	}
}
