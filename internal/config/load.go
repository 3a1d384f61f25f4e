package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"dogged/internal/agent"
)

// Load reads the config of the workspace at root. Any error is an *Error. A workspace with no file,
// or with no agent, is not at fault.
func Load(root string) (*Config, error) {
	present, err := findFile(root)
	if err != nil {
		return nil, err
	}
	var data []byte
	if present {
		if data, err = readFile(filepath.Join(root, FileName)); err != nil {
			return nil, inFile(FileName, err)
		}
	}
	c, err := parseConfig(data, agent.Discover)
	if err != nil {
		return nil, inFile(FileName, err)
	}
	return c, nil
}

var meantAsConfig = regexp.MustCompile(`(?i)^\.?dogged\.ya?ml(\.txt)?$`)

// findFile lists the folder, so that a misnamed file is refused on every file system alike.
func findFile(root string) (present bool, err error) {
	files, err := os.ReadDir(root)
	if err != nil {
		return false, inFile(root, withoutPath(err))
	}
	for _, file := range files {
		if file.Name() == FileName {
			present = true
		} else if meantAsConfig.MatchString(file.Name()) {
			return false, inFile(file.Name(), fmt.Errorf("only %s is read: rename this file, or remove it", FileName))
		}
	}
	return present, nil
}

func parseConfig(data []byte, discover func() []agent.Kind) (*Config, error) {
	root, err := onlyDocument(data)
	if err != nil {
		return nil, err
	}
	c := Default()
	if _, ok := root.find("factory"); ok {
		c.Factory = new(DefaultFactory())
	}
	if err := decode(root, reflect.ValueOf(&c).Elem(), ""); err != nil {
		return nil, err
	}
	declared, err := c.checkAgents(root)
	if err != nil {
		return nil, err
	}
	if c.Agents == nil {
		c.adopt(discover())
	}
	c.chooseExecutor(declared)
	if err := c.validate(); err != nil {
		return nil, root.locate(err)
	}
	c.declareRoleAgents()
	return &c, nil
}

func onlyDocument(data []byte) (*node, error) {
	roots, err := parse(data)
	switch {
	case err != nil:
		return nil, err
	case len(roots) == 0:
		return &node{}, nil
	case len(roots) > 1 && roots[0].kind == mapping:
		return nil, errorAt(roots[1].line, `a second document starts here: remove the "---" above it`)
	default:
		return roots[0], nil
	}
}

var agentName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)

// checkAgents validates the declared agents, and returns their names in the file's order.
func (c *Config) checkAgents(root *node) ([]string, error) {
	block, ok := root.find("agents")
	if !ok {
		return nil, nil
	}
	var names []string
	spellings := map[string]string{}
	for _, e := range block.value.entries {
		if !agentName.MatchString(e.key) {
			return nil, errorAt(e.line, "agents: %q cannot name a folder: use up to 64 letters, digits, '-', '_' and '.', starting with a letter or digit", brief(e.key))
		}
		if other, taken := spellings[strings.ToLower(e.key)]; taken && other != e.key {
			return nil, errorAt(e.line, "agents: %q and %q differ only in letter case: rename one", other, e.key)
		}
		spellings[strings.ToLower(e.key)] = e.key
		declared := c.Agents[e.key]
		declared.Kind = agent.Kind(strings.ToLower(strings.TrimSpace(string(declared.Kind))))
		if err := declared.Validate(); err != nil {
			return nil, agentError(e, err)
		}
		c.Agents[e.key], names = declared, append(names, e.key)
	}
	return names, nil
}

func agentError(e entry, err error) error {
	path := join("agents", e.key)
	if field, ok := errors.AsType[*agent.FieldError](err); ok {
		block := node{line: e.line, entries: e.value.entries}
		return problem(block.lineOf(field.Field), join(path, field.Field), errors.New(field.Problem))
	}
	return problem(e.line, path, err)
}
