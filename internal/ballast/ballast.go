// Package ballast makes the garbage collector run less often while the heap is small. Import it
// for that effect alone.
//
// Go collects whenever the heap has doubled: three times before main has begun, and many times a
// second under load. Raising GOGC would also multiply the memory of a large heap. These bytes
// count as heap but are never touched, so they take no memory themselves. The package imports
// nothing, and so is initialised before those that allocate.
package ballast

var ballast []byte //nolint:unused // being reachable is its use

func init() { ballast = make([]byte, 24<<20) }
