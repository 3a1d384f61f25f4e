package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"dogged/internal/agent"
)

// install makes PATH hold these agent CLIs, as empty scripts, and nothing else.
func install(t *testing.T, kinds ...agent.Kind) {
	bin := t.TempDir()
	for _, kind := range kinds {
		require.NoError(t, os.WriteFile(filepath.Join(bin, string(kind)), []byte("#!/bin/sh\n"), 0o755))
	}
	t.Setenv("PATH", bin)
}

// folderWith returns a new folder that holds one file.
func folderWith(t *testing.T, name, text string) string {
	root := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	return root
}

func mustLoad(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Load(folderWith(t, FileName, text))
	require.NoError(t, err)
	return c
}

func loadTasks(t *testing.T, text string) ([]Listed, error) {
	t.Chdir(folderWith(t, "t.yaml", text))
	return LoadTasks("t.yaml")
}

func sample(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(data)
}

// savedForms returns the text as various editors save it.
func savedForms(t *testing.T, text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	forms := map[string]string{"clean": text, "BOM": "\ufeff" + text, "CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r")}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		forms[name] = encoded
	}
	return forms
}

func requireFault(t *testing.T, err error, want string) {
	t.Helper()
	require.ErrorAs(t, err, new(*Error))
	require.ErrorContains(t, err, want)
}
