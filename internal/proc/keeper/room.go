package keeper

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// LeastRoom is the free space below which a disk counts as full. It is more than none, because a
// program whose write fails often removes the file, and frees a little.
const LeastRoom = 8 << 20

// FullDisk says that the disk that holds a path has no room.
type FullDisk string

func (path FullDisk) Error() string {
	return fmt.Sprintf("the disk is full: free some space on the one that holds %s, and work resumes by itself", string(path))
}

// Unwrap lets the error match ENOSPC.
func (FullDisk) Unwrap() error { return unix.ENOSPC }

// CheckRoom returns a FullDisk for the first path whose disk is full. It ignores a missing path.
func CheckRoom(paths ...string) error {
	for _, path := range paths {
		var disk unix.Statfs_t
		if unix.Statfs(path, &disk) != nil {
			continue
		}
		// A file system that does not count its blocks, or its files, reports none in all.
		if disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < LeastRoom || disk.Files > 0 && disk.Ffree == 0 { //nolint:gosec // A block's size is positive.
			return FullDisk(path)
		}
	}
	return nil
}
