package agent

import (
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Kind is a way of running an agent.
type Kind string

// The kinds.
const (
	Claude   Kind = "claude"
	Codex    Kind = "codex"
	OpenCode Kind = "opencode"
	Gemini   Kind = "gemini"
	Copilot  Kind = "copilot"
	OpenAI   Kind = "openai"
	Command  Kind = "command"
)

// Kinds lists every kind.
func Kinds() []Kind { return append(CLIKinds(), OpenAI, Command) }

// CLIKinds lists the kinds that are agent CLIs, in order of preference.
func CLIKinds() []Kind { return []Kind{Claude, Codex, OpenCode, Gemini, Copilot} }

// Discover lists the agent CLIs on PATH, in order of preference.
func Discover() []Kind {
	return slices.DeleteFunc(CLIKinds(), func(kind Kind) bool {
		_, err := exec.LookPath(string(kind))
		return err != nil
	})
}

// Detection overrides the preset by which one trigger is recognised. A list that
// is given, even an empty one, replaces the preset's.
type Detection struct {
	ExitCodes []int `json:"exit_codes,omitzero"`
	// Patterns are regular expressions, matched without regard to case.
	Patterns []string `json:"patterns,omitzero"`
}

// Config is one entry under "agents" in dogged.yaml.
type Config struct {
	Kind   Kind   `json:"kind"`
	Model  string `json:"model,omitempty"`
	Family string `json:"family,omitempty"`

	// Command is the whole argv of kind command. For a CLI it replaces the program's name.
	Command []string          `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`

	// Reveal names credential stores, such as ~/.aws, that the sandbox lets this agent read.
	Reveal []string `json:"reveal,omitempty"`

	// BaseURL and APIKeyEnv are for kind openai.
	BaseURL   string `json:"base_url,omitempty"`
	APIKeyEnv string `json:"api_key_env,omitempty"`

	// MaxConcurrency and MaxCostUSDPerDay are read by admission. Zero is no limit.
	MaxConcurrency   int     `json:"max_concurrency,omitempty"`
	MaxCostUSDPerDay float64 `json:"max_cost_usd_per_day,omitempty"`

	RateLimitDetection       *Detection `json:"rate_limit_detection,omitempty"`
	ConnectionErrorDetection *Detection `json:"connection_error_detection,omitempty"`
}

// FieldError is a fault in one field of a Config.
type FieldError struct {
	// Field is the path below the agent's entry, such as "rate_limit_detection.patterns".
	Field   string
	Problem string
}

// Error implements error.
func (e *FieldError) Error() string { return e.Field + ": " + e.Problem }

// MeasuresCost reports whether the agent says what its runs cost.
func (c Config) MeasuresCost() bool { return c.Kind == Claude || c.Kind == OpenCode }

// HasTools reports whether the agent can read and edit files, as an executor must.
func (c Config) HasTools() bool { return c.Kind != OpenAI }

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Validate returns a *FieldError for the first field at fault.
func (c Config) Validate() error {
	if !slices.Contains(Kinds(), c.Kind) {
		kinds := strings.ReplaceAll(strings.Trim(fmt.Sprint(Kinds()), "[]"), " ", ", ")
		if c.Kind == "" {
			return &FieldError{"kind", "is missing; use one of " + kinds}
		}
		return &FieldError{"kind", fmt.Sprintf("unknown kind %q; use one of %s", c.Kind, kinds)}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if !variableName.MatchString(name) {
			return &FieldError{"env", fmt.Sprintf("%q is not the name of a variable", name)}
		}
	}
	for _, store := range c.Reveal {
		if store != path.Clean(store) || !path.IsAbs(strings.TrimPrefix(store, "~")) {
			return &FieldError{"reveal", fmt.Sprintf("%q must be a whole path with no final slash, such as ~/.aws", store)}
		}
	}
	isOpenAI := c.Kind == OpenAI
	switch {
	case c.Kind == Command && len(c.Command) == 0:
		return &FieldError{"command", "is required for kind command, such as [sh, agent.sh]"}
	case len(c.Command) > 0 && c.Command[0] == "":
		return &FieldError{"command", "must start with a program"}
	case isOpenAI && c.Model == "":
		return &FieldError{"model", "is required for kind openai"}
	case isOpenAI && len(c.Command) > 0:
		return &FieldError{"command", "does not apply to kind openai, which runs no program"}
	case isOpenAI && len(c.Args) > 0:
		return &FieldError{"args", "does not apply to kind openai, which runs no program"}
	case !isOpenAI && c.BaseURL != "":
		return &FieldError{"base_url", "applies only to kind openai; set a CLI's endpoint through env"}
	case !isOpenAI && c.APIKeyEnv != "":
		return &FieldError{"api_key_env", "applies only to kind openai; a CLI reads its own variables"}
	case c.BaseURL != "" && !isHTTPURL(c.BaseURL):
		return &FieldError{"base_url", "must be an http or https URL, such as http://localhost:11434/v1"}
	case c.APIKeyEnv != "" && !variableName.MatchString(c.APIKeyEnv):
		return &FieldError{"api_key_env", "must be the name of a variable, not the key itself"}
	}
	return c.validateLimits()
}

func (c Config) validateLimits() error {
	if c.MaxConcurrency < 0 {
		return &FieldError{"max_concurrency", "must not be negative"}
	}
	if c.MaxCostUSDPerDay < 0 {
		return &FieldError{"max_cost_usd_per_day", "must not be negative"}
	}
	if err := c.RateLimitDetection.validate("rate_limit_detection"); err != nil {
		return err
	}
	return c.ConnectionErrorDetection.validate("connection_error_detection")
}

func (d *Detection) validate(field string) error {
	if d == nil {
		return nil
	}
	for _, code := range d.ExitCodes {
		if code < 1 || code > 255 {
			return &FieldError{field + ".exit_codes", fmt.Sprintf("%d is not the exit code of a failure (1 to 255)", code)}
		}
	}
	for _, pattern := range d.Patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return &FieldError{field + ".patterns", err.Error()}
		}
		if re.MatchString("") {
			return &FieldError{field + ".patterns", fmt.Sprintf("%q would match every failure", pattern)}
		}
	}
	return nil
}

func isHTTPURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
