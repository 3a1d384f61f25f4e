package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// Source keeps a long-running process in step with dogged.yaml. It is safe for concurrent use.
type Source struct {
	root string

	mu sync.Mutex
	// read describes the file as it was last read. It is nil if there was none.
	read   fs.FileInfo
	config *Config
	err    error
}

// NewSource loads the config of the workspace at root, and fails as Load does.
func NewSource(root string) (*Source, error) {
	s := &Source{root: root}
	s.load(s.stat())
	if s.err != nil {
		return nil, s.err
	}
	return s, nil
}

// Current returns the latest good config. Callers share it, and must not change it.
func (s *Source) Current() *Config {
	config, _ := s.refresh()
	return config
}

// Err returns the fault for which Current is behind the file, or nil if it is not.
func (s *Source) Err() error {
	_, err := s.refresh()
	return err
}

func (s *Source) refresh() (*Config, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := s.stat(); !unchanged(s.read, now) {
		s.load(now)
	}
	return s.config, s.err
}

// load takes a description from before the read, so that an edit during it is seen next time.
func (s *Source) load(info fs.FileInfo) {
	config, err := Load(s.root)
	if s.read, s.err = info, err; err == nil {
		s.config = config
	}
}

func (s *Source) stat() fs.FileInfo {
	info, _ := os.Stat(filepath.Join(s.root, FileName)) // Load reports why there is none
	return info
}

func unchanged(before, now fs.FileInfo) bool {
	if before == nil || now == nil {
		return before == now
	}
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) &&
		before.Size() == now.Size() && before.Mode() == now.Mode()
}
