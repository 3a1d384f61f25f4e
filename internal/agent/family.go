package agent

import (
	"cmp"
	"regexp"
	"strings"
)

// modelFamilies goes by the model's own name, since a host such as "openai/" or
// "ollama/" in front of it serves models of any family.
var modelFamilies = []struct {
	family string
	name   *regexp.Regexp
}{
	{"anthropic", regexp.MustCompile(`\b(claude|opus|sonnet|haiku)`)},
	{"google", regexp.MustCompile(`\b(gemini|(code)?gemma)`)},
	{"openai", regexp.MustCompile(`\b((chat)?gpt|codex)|^o\d\b`)},
	{"deepseek", regexp.MustCompile(`\bdeepseek`)},
	{"alibaba", regexp.MustCompile(`\b(qwen|qwq)`)},
	{"meta", regexp.MustCompile(`\b(code)?llama`)},
	{"mistral", regexp.MustCompile(`\b(mis|mix|codes|devs|magis|minis)tral`)},
	{"xai", regexp.MustCompile(`\bgrok`)},
	{"moonshot", regexp.MustCompile(`\bkimi`)},
	{"zhipu", regexp.MustCompile(`\bglm`)},
	{"minimax", regexp.MustCompile(`\bminimax`)},
	{"microsoft", regexp.MustCompile(`\bphi-?\d`)},
}

// vendorFamilies lists the CLIs whose default model is their maker's.
var vendorFamilies = map[Kind]string{Claude: "anthropic", Codex: "openai", Gemini: "google"}

// KnownFamily is the model family as far as the config shows it, or "" if it does not.
func (c Config) KnownFamily() string { return c.familyOf(c.Model) }

// familyOf is the family of a run that used model.
func (c Config) familyOf(model string) string {
	if c.Family != "" {
		return strings.ToLower(strings.TrimSpace(c.Family))
	}
	if family := cmp.Or(modelFamily(model), modelFamily(c.Model)); family != "" {
		return family
	}
	// The gemini CLI speaks to no other maker; the rest can be pointed at any model.
	if c.Model == "" || c.Kind == Gemini {
		return vendorFamilies[c.Kind]
	}
	return ""
}

func modelFamily(model string) string {
	name := strings.ToLower(model[strings.LastIndex(model, "/")+1:])
	for _, entry := range modelFamilies {
		if entry.name.MatchString(name) {
			return entry.family
		}
	}
	return ""
}
