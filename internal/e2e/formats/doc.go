// Package formats proves that this Dogged takes up what earlier ones stored. Each folder in testdata
// is a workspace and its workflow histories, as `make fixtures` recorded them. None is ever changed.
package formats
