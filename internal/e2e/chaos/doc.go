// Package chaos kills the built binary at random moments under a mixed load, and then checks the
// ledger against what the scripted agents themselves wrote down. It needs Linux.
package chaos
