package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/config"
	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

const projectRoot = "../.."

// page is a Markdown file of the manual.
type page struct{ path, text string }

func readPage(t *testing.T, path string) page {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return page{path, string(data)}
}

// manual returns the README, and then the pages under docs/.
func manual(t *testing.T) (pages []page) {
	paths, err := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range append([]string{filepath.Join(projectRoot, "README.md")}, paths...) {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

// captures returns the first group of each match.
func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

var (
	fenced  = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	inline  = regexp.MustCompile("`(dogged [^`]+)`")
	link    = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	// invocation matches dogged where a shell would run it, and captures its arguments.
	invocation = regexp.MustCompile(`(?m)(?:^|[&|;(]|compose exec dogged) *dogged ((?:"[^"]*"|'[^']*'|[^"'&|;()<>#\\\n])+)`)
	usage      = regexp.MustCompile(`(?m)^Usage:\n  dogged (.*)$`)
)

func (p page) blocks(language string) (blocks []string) {
	for _, match := range fenced.FindAllStringSubmatch(p.text, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

func (p page) prose() string { return fenced.ReplaceAllString(p.text, "") }

func (p page) anchors() (anchors []string) {
	dropped := regexp.MustCompile(`[^\w -]`)
	for _, title := range captures(heading, p.prose()) {
		anchors = append(anchors, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(title), ""), " ", "-"))
	}
	return anchors
}

func TestDocsNameRealCommandsAndFlags(t *testing.T) {
	t.Parallel()
	r := rig.Bare(t, "empty")
	where := map[string]string{}
	for _, p := range manual(t) {
		for _, code := range slices.Concat(p.blocks("sh"), captures(inline, strings.ReplaceAll(p.prose(), "\n", " "))) {
			for _, args := range captures(invocation, code) {
				where[strings.TrimSpace(args)] = p.path
			}
		}
	}
	require.Contains(t, where, "add tonight.yaml")
	for args, path := range where {
		// The flags are parsed before the help is shown, and nothing runs.
		result := r.Shell("dogged " + args + " --help")
		if !assert.Zero(t, result.Code, "%s: dogged %s\n%s", path, args, result.Stderr) {
			continue
		}
		// Under --help, a subcommand that does not exist passes for an argument of its parent.
		if named := captures(usage, result.Stdout)[0]; strings.Contains(result.Stdout, "Available Commands:") {
			words := strings.Fields(args)
			assert.False(t, len(words) > 1 && regexp.MustCompile(`^[a-z]+$`).MatchString(words[1]), "%s: dogged %s is only dogged %s", path, args, named)
		}
	}
}

func TestReadmeFirstScreenRuns(t *testing.T) {
	r := newRig(t, rig.Fixes)
	r.Install("go", r.WriteScratch("go", "#!/bin/sh\ntest -f done\n")) // scripted, as the agent is
	r.Install("make", r.WriteScratch("make", "#!/bin/sh\ntest -f done\n"))
	r.Write("tonight.yaml", readPage(t, examplePath(t, "tonight.yaml")).text)
	r.Git("config", "user.name", "Scripted")
	r.Git("config", "user.email", "scripted@example.com")
	blocks := manual(t)[0].blocks("sh")
	require.GreaterOrEqual(t, len(blocks), 2)

	var printed string
	for _, args := range captures(invocation, blocks[0]+blocks[1]) {
		if strings.TrimSpace(args) == "up" {
			r.Up()
			r.Must("wait", "fix-dates")
			continue
		}
		result := r.Shell("dogged " + args)
		require.Zero(t, result.Code, "dogged %s\n%s%s", args, result.Stdout, result.Stderr)
		printed = result.Stdout
	}
	assert.FileExists(t, filepath.Join(r.Dir, "done"), "the first task was merged")
	assert.Contains(t, printed, "dogged merge fix-dates", "the digest has the night's work")
}

// load reads YAML as a task file if it has a goal, and else as a config.
func load(t *testing.T, yaml string) (err error) {
	dir := t.TempDir()
	gittest.Write(t, dir, gittest.Files{config.FileName: yaml})
	if regexp.MustCompile(`\bgoal"?:`).MatchString(yaml) {
		_, err = config.LoadTasks(filepath.Join(dir, config.FileName))
	} else {
		_, err = config.Load(dir)
	}
	return err
}

func TestDocsCommandAgentWorks(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	script := readPage(t, filepath.Join(projectRoot, "docs", "agents.md")).blocks("sh")[0]
	r.Install("my-tool", r.WriteScratch("my-tool", "#!/bin/sh\ntouch done\n"))
	r.Write("dogged.yaml", "agents: {mine: {kind: command, command: [sh, "+r.WriteScratch("agent.sh", script)+"]}}")
	assert.Contains(t, r.Must("run", "Make done", checkDone).Stdout, "Ran my-tool.")
	assert.Contains(t, r.Expect(1, "run", "Do the impossible", "--check=false").Stdout, ": deferred\n")
}

func TestDocsYAMLLoads(t *testing.T) {
	t.Parallel()
	for _, p := range manual(t) {
		for _, block := range p.blocks("yaml") {
			if !strings.HasPrefix(block, "scrape_configs:") { // Prometheus's own
				assert.NoError(t, load(t, block), "%s:\n%s", p.path, block)
			}
		}
	}
}

func TestExamplesLoad(t *testing.T) {
	t.Parallel()
	require.NoError(t, filepath.WalkDir(examplePath(t, ""), func(path string, _ fs.DirEntry, err error) error {
		switch {
		case filepath.Ext(path) == ".sh":
			assert.NoError(t, exec.Command("sh", "-n", path).Run(), path)
		case config.IsTaskFile(path) && path != examplePath(t, "compose/temporal.yaml"): // Temporal's own
			assert.NoError(t, load(t, readPage(t, path).text), path)
		}
		return err
	}))
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	for _, p := range pages {
		for _, target := range captures(link, p.prose()) {
			file, anchor, _ := strings.Cut(target, "#")
			path := p.path
			if file != "" {
				path = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(path); assert.NoError(t, err, "%s links to %s", p.path, target) && anchor != "" {
				assert.Contains(t, readPage(t, path).anchors(), anchor, "%s links to %s", p.path, target)
			}
		}
	}
	for _, p := range pages[1:] {
		assert.Contains(t, captures(link, pages[0].text), "docs/"+filepath.Base(p.path), "the README lists every page")
	}
}
