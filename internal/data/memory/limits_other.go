//go:build !linux

package memory

// limits knows of none outside Linux.
func limits() []limit { return nil }
