// Package parcel packs the evidence of a call on another machine for its way home.
package parcel

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// MaxFileBytes is how much of the end of each file travels. The worker keeps the whole.
const MaxFileBytes = 4 << 20

// kinds are the files that people read. The rest describe processes of one machine.
var kinds = []string{".md", ".log", ".json"}

// Pack returns the evidence in those of a task's artifacts that match the patterns.
func Pack(artifacts string, patterns ...string) ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	files := os.DirFS(artifacts)
	for _, pattern := range patterns {
		matches, err := fs.Glob(files, pattern)
		for _, match := range matches {
			err = errors.Join(err, fs.WalkDir(files, match, func(name string, entry fs.DirEntry, err error) error {
				if err != nil || !entry.Type().IsRegular() || !slices.Contains(kinds, path.Ext(name)) {
					return err
				}
				return add(archive, artifacts, name)
			}))
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}

func add(archive *zip.Writer, artifacts, name string) error {
	file, err := os.Open(filepath.Join(artifacts, name))
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: info.ModTime()})
	if err == nil {
		_, err = io.Copy(entry, io.NewSectionReader(file, max(0, info.Size()-MaxFileBytes), MaxFileBytes))
	}
	return err
}

// Unpack writes what Pack returned into a task's artifacts, and nowhere else.
func Unpack(artifacts string, packed []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err = errors.Join(err, os.MkdirAll(artifacts, 0o700)); err != nil {
		return err
	}
	root, err := os.OpenRoot(artifacts)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, entry := range archive.File {
		if err := extract(root, entry); err != nil {
			return err
		}
	}
	return nil
}

func extract(root *os.Root, entry *zip.File) error {
	source, err := entry.Open()
	if err != nil {
		return err
	}
	defer source.Close()
	content, err := io.ReadAll(io.LimitReader(source, MaxFileBytes))
	if err != nil {
		return err
	}
	return errors.Join(
		root.MkdirAll(path.Dir(entry.Name), 0o700),
		root.WriteFile(entry.Name, content, 0o600),
		root.Chtimes(entry.Name, entry.Modified, entry.Modified),
	)
}
