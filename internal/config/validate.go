package config

import (
	"cmp"
	"net"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"dogged/internal/policy"
	"dogged/internal/task"
)

const (
	maxPort     = 65535
	maxCoolDown = task.Duration(24 * time.Hour)
)

// validate returns the first fault, outside the agents, as a *task.FieldError.
func (c *Config) validate() error {
	return cmp.Or(
		c.validateRoles(),
		under("defaults", c.validateDefaults()),
		c.validateLimits(),
		under("profiles", validateProfiles(c.Profiles)),
		under("ports", c.Ports.validate()),
		under("notify", c.Notify.validate()),
		under("factory", c.Factory.validate()),
		under("temporal", c.Temporal.validate()),
	)
}

func (c *Config) validateRoles() error {
	for _, role := range policy.Executor.Options() {
		filled := c.Roles.of(role)
		err := cmp.Or(c.checkAgent("agent", filled.Agent, role), c.checkAgent("fallback", filled.Fallback, role))
		if err != nil {
			return under(join("roles", string(role)), err)
		}
	}
	return nil
}

func (c *Config) validateDefaults() error {
	const oneTask = "it belongs to one task, so it cannot have a default"
	switch d := c.Defaults; {
	case d.ID != "":
		return fault("id", oneTask)
	case d.Goal != "":
		return fault("goal", oneTask)
	case d.After != nil:
		return fault("after", oneTask)
	default:
		return cmp.Or(positive("timeout", d.Timeout), d.ValidateDefaults(), checkBrackets(d.Checks), c.CheckRouting(d.Routing))
	}
}

func (c *Config) validateLimits() error {
	switch {
	case c.CoolDown > maxCoolDown:
		return fault("cool_down", "it must be 24h or less")
	case c.CoolDown > c.MaxCoolDown:
		return fault("max_cool_down", "it is %s, which is less than cool_down (%s)", c.MaxCoolDown, c.CoolDown)
	}
	return cmp.Or(
		positive("concurrency", c.Concurrency),
		positive("cool_down", c.CoolDown),
		positive("silence_timeout", c.SilenceTimeout),
		positive("antipatterns.skip_at", c.AntiPatterns.SkipAt),
		positive("antipatterns.archive_after_days", c.AntiPatterns.ArchiveAfterDays),
	)
}

func positive[T ~int | ~int64](path string, value T) error {
	if value <= 0 {
		return fault(path, "it must be more than 0")
	}
	return nil
}

func validateProfiles(profiles policy.Profiles) error {
	for _, profile := range policy.Standard.Options() {
		limits := reflect.ValueOf(profiles.Of(profile))
		for _, f := range fieldsOf(limits.Type()) {
			if err := positive(f.name, limits.FieldByIndex(f.index).Int()); err != nil {
				return under(string(profile), err)
			}
		}
	}
	return nil
}

func (p Ports) validate() error {
	ports := reflect.ValueOf(p)
	for _, f := range fieldsOf(ports.Type()) {
		if port := ports.FieldByIndex(f.index).Int(); port > maxPort {
			return fault(f.name, "%d is not a port: the highest is %d", port, maxPort)
		}
	}
	return nil
}

func (n Notify) validate() error {
	// The message leaves the URL out, since a webhook's is often a secret.
	if n.Webhook != "" && !isWebURL(n.Webhook) {
		return fault("webhook", "it must be an http or https URL, such as https://example.com/hook")
	}
	return nil
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func (f *Factory) validate() error {
	if f == nil {
		return nil
	}
	for _, source := range f.Sources {
		if !isWebURL(source) {
			return fault("sources", "%q is not an http or https URL", brief(source))
		}
	}
	const example = `write five fields such as "0 * * * *", or "@every 30m"`
	// The parser panics on a time zone with nothing after it.
	if strings.Contains(f.Cron, "=") && !strings.Contains(f.Cron, " ") {
		return fault("cron", "%q is not a schedule: %s", brief(f.Cron), example)
	}
	if _, err := cron.ParseStandard(f.Cron); err != nil {
		return fault("cron", "%q is not a schedule (%w): %s", brief(f.Cron), err, example)
	}
	if f.PilotShare >= 1 {
		return fault("pilot_share", "it must be less than 1, such as 0.5 for half")
	}
	return cmp.Or(
		positive("max_cycles", f.MaxCycles),
		positive("lane_wait", f.LaneWait),
		positive("discovery_floor", f.DiscoveryFloor),
		positive("top_n", f.TopN),
		positive("max_parked_pilots", f.MaxParkedPilots),
		positive("prompt_review_after", f.PromptReviewAfter),
		positive("max_learnings", f.MaxLearnings),
		positive("backups", f.Backups),
	)
}

func (t Temporal) validate() error {
	if strings.TrimSpace(t.Namespace) == "" {
		return fault("namespace", "it is empty: leave it out, or name one")
	}
	if _, port, err := net.SplitHostPort(t.Address); t.Address != "" && (err != nil || port == "" || strings.Contains(t.Address, "/")) {
		return fault("address", "%q must be a host and port, such as localhost:7233", brief(t.Address))
	}
	return nil
}
