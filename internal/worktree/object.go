package worktree

import (
	"compress/zlib"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// commitTree makes a commit as Dogged. It writes the loose object itself: the format is four
// lines, and starting git for it would be a tenth of an iteration.
func (r *Repo) commitTree(tree, message string, parents ...string) (Snapshot, error) {
	if !isObjectID(tree) || slices.ContainsFunc(parents, func(parent string) bool { return !isObjectID(parent) }) {
		return Snapshot{}, fmt.Errorf("write a commit: %q or one of %q is not an object's id", tree, parents)
	}
	body := strings.Join(append([]string{"tree " + tree}, parents...), "\nparent ") + "\n"
	now := time.Now()
	signature := fmt.Sprintf("%s <%s> %d %s", ownName, ownEmail, now.Unix(), now.Format("-0700"))
	body += fmt.Sprintf("author %s\ncommitter %[1]s\n\n%s\n", signature, strings.ToValidUTF8(message, "\ufffd"))
	object := fmt.Appendf(nil, "commit %d\x00%s", len(body), body)

	hash := sha1.New()
	if len(tree) == 2*sha256.Size {
		hash = sha256.New()
	}
	hash.Write(object)
	commit := hex.EncodeToString(hash.Sum(nil))
	if err := r.writeObject(commit, object); err != nil {
		return Snapshot{}, fmt.Errorf("write a commit: %w", err)
	}
	return Snapshot{Commit: commit, Tree: tree}, nil
}

func (r *Repo) writeObject(id string, object []byte) error {
	// Agents may write under objects/, so a link there must not lead this write elsewhere.
	objects, err := os.OpenRoot(filepath.Join(r.CommonDir, "objects"))
	if err != nil {
		return err
	}
	defer objects.Close()
	// `git gc` clears files with this prefix that a crash has left.
	partial := fmt.Sprintf("%s/tmp_obj_%d", id[:2], time.Now().UnixNano())
	file, err := createNew(objects.MkdirAll, objects.OpenFile, partial, 0o444)
	if err != nil {
		return err
	}
	compressed, _ := zlib.NewWriterLevel(file, zlib.NoCompression) // the level is valid
	_, err = compressed.Write(object)
	if err := errors.Join(err, compressed.Close(), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, objects.Remove(partial))
	}
	return objects.Rename(partial, id[:2]+"/"+id[2:])
}
