//go:build integration

package cluster

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dogged/internal/testkit/gittest"
	"dogged/internal/testkit/rig"
)

// container is a service as `docker compose config` resolves it.
type container struct {
	Image, Restart string
	Privileged     bool
	NetworkMode    string   `json:"network_mode"`
	CapDrop        []string `json:"cap_drop"`
	Environment    map[string]string
	Networks       map[string]struct{}
	Healthcheck    struct{ Test []string }
	Ports          []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes []struct {
		Type, Source, Target string
		ReadOnly             bool `json:"read_only"`
	}
}

func composeConfig(t *testing.T, settings ...string) rig.Result {
	r := rig.Bare(t, "anywhere")
	r.Env = append(r.Env, settings...)
	return r.Spawn(condaTool(t, "docker-compose"), "--env-file", os.DevNull, "--file", source(t, "docker-compose.yml"), "config", "--format=json").Wait()
}

func containers(t *testing.T) map[string]container {
	result := composeConfig(t, "DOGGED_REPOSITORY="+t.TempDir())
	require.Zero(t, result.Code, result.Stderr)
	assert.Empty(t, result.Stderr, "no warnings")
	var project struct{ Services map[string]container }
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &project))
	return project.Services
}

func read(t *testing.T, name string) string { return gittest.Read(t, source(t, "."), name) }

func TestComposeAsksForTheRepository(t *testing.T) {
	result := composeConfig(t)
	assert.NotZero(t, result.Code)
	assert.Contains(t, result.Stderr, "DOGGED_REPOSITORY")
}

func TestComposePinsTheVersionsOfGoMod(t *testing.T) {
	services, goMod, dockerfile := containers(t), read(t, "go.mod"), read(t, "Dockerfile")
	server := regexp.MustCompile(`go.temporal.io/server v(\S+)`).FindStringSubmatch(goMod)[1]
	assert.Equal(t, "temporalio/server:"+server, services["temporal"].Image)
	assert.Equal(t, "temporalio/admin-tools:"+server, services["temporal-schema"].Image)
	assert.Contains(t, dockerfile, "FROM golang:"+regexp.MustCompile(`(?m)^go (\S+)`).FindStringSubmatch(goMod)[1]+"-")

	images := regexp.MustCompile(`(?m)^FROM \S+`).FindAllString(dockerfile, -1)
	delete(services, "dogged")
	for _, service := range services {
		images = append(images, service.Image)
	}
	for _, image := range images {
		assert.Regexp(t, `:\d+\.\d+`, image)
	}
}

func TestComposeServicesHaveWhatTheyNeed(t *testing.T) {
	services := containers(t)
	for name, service := range services {
		if service.Restart != "" {
			assert.NotEmpty(t, service.Healthcheck.Test, name)
		}
		for _, volume := range service.Volumes {
			assert.NotEmpty(t, volume.Source, "%s: %s is a named volume", name, volume.Target)
			if volume.Type == "bind" && volume.Target != "/workspace" {
				assert.FileExists(t, volume.Source)
				assert.True(t, volume.ReadOnly, volume.Source)
			}
		}
	}
	temporal, mounted := services["temporal"], map[string]string{}
	for _, volume := range temporal.Volumes {
		mounted[volume.Target] = volume.Source
	}
	assert.Equal(t, source(t, "internal/server/tuning.yaml"), mounted[temporal.Environment["DYNAMIC_CONFIG_FILE_PATH"]])
	assert.Equal(t, source(t, "examples/compose/temporal.yaml"), mounted[temporal.Environment["TEMPORAL_SERVER_CONFIG_FILE_PATH"]])
	for _, used := range regexp.MustCompile(`env "(\w+)"`).FindAllStringSubmatch(read(t, "examples/compose/temporal.yaml"), -1) {
		assert.NotEmpty(t, temporal.Environment[used[1]], used[1])
	}
}

func TestComposeLetsNoStrangerIn(t *testing.T) {
	services := containers(t)
	readers := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(services)) {
		service := services[name]
		assert.False(t, service.Privileged, name)
		assert.NotEqual(t, "host", service.NetworkMode, name)
		for _, port := range service.Ports {
			assert.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		for variable := range service.Environment {
			assert.False(t, strings.HasSuffix(variable, "PASSWORD") || strings.HasSuffix(variable, "PWD"), "%s: %s", name, variable)
		}
		for _, volume := range service.Volumes {
			readers[volume.Source] = append(readers[volume.Source], name)
		}
	}
	assert.Equal(t, []string{"postgres", "secrets", "temporal", "temporal-schema"}, readers["database-password"])
	assert.Equal(t, []string{"secrets", "temporal"}, readers["server-key"])
	assert.Equal(t, []string{"dogged", "secrets"}, readers["client-key"])

	assert.Empty(t, services["postgres"].Ports)
	for network := range services["postgres"].Networks {
		assert.NotContains(t, services["dogged"].Networks, network, "agents have no route to the database")
	}
	assert.Equal(t, []string{"ALL"}, services["dogged"].CapDrop)
}
