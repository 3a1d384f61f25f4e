package server

import (
	_ "embed"
	"errors"
	"fmt"

	"go.temporal.io/server/common/dynamicconfig"
)

var (
	//go:embed tuning.yaml
	sharedTuning []byte
	//go:embed embedded.yaml
	embeddedTuning []byte
)

// tuning is dynamic configuration that never changes.
type tuning dynamicconfig.ConfigValueMap

func (t tuning) GetValue(key dynamicconfig.Key) []dynamicconfig.ConstrainedValue { return t[key] }

// loadTuning takes warnings as errors, because Temporal only warns of a key or
// a value that it will ignore.
func loadTuning() (tuning, error) {
	var loader dynamicconfig.YamlLoader
	loader.LoadFile(sharedTuning)
	loader.LoadFile(embeddedTuning)
	if err := errors.Join(append(loader.Errors, loader.Warnings...)...); err != nil {
		return nil, fmt.Errorf("load tuning: %w", err)
	}
	return tuning(loader.Map), nil
}
