package workspace

import (
	"errors"
	"os"
)

// FullLogBytes is the size past which the lane Cleanup rotates the log.
const FullLogBytes = 5 << 20

// AppendLog adds to the log. It keeps no file open, so the log can be rotated at any time, and does
// that itself at twice the full size: not every process runs the lanes. It is not for concurrent use.
func (w *Workspace) AppendLog(text []byte) error {
	if w.logBytes() > 2*FullLogBytes {
		_ = w.RotateLog() // if not, the log grows on
	}
	file, err := os.OpenFile(w.LogPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

// LogIsFull reports whether the log is due to be rotated.
func (w *Workspace) LogIsFull() bool { return w.logBytes() > FullLogBytes }

// RotateLog moves dogged.log to dogged.log.1, replacing the one before.
func (w *Workspace) RotateLog() error { return os.Rename(w.LogPath(), w.LogPath()+".1") }

func (w *Workspace) logBytes() int64 {
	info, err := os.Lstat(w.LogPath())
	if err != nil {
		return 0
	}
	return info.Size()
}
