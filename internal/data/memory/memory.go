// Package memory makes the large slices of an epoch, and refuses one that cannot fit.
//
// Go cannot recover from an allocation that fails: the runtime dumps its stacks, or the kernel kills the process.
// So each large slice is first held against the limits of the process. Only what is sure not to fit is refused.
// GOMEMLIMIT plays no part, since it only makes the collector work harder, and a process may exceed it.
//
// [Make], [Grow] and [Append] refuse with a panic, so that inner loops need no error paths.
// A function that leads to them defers [Catch], which turns that panic into its error.
package memory

import (
	"fmt"
	"runtime/debug"
	"slices"
	"unsafe"
)

const (
	mebibyte = 1 << 20
	// leastChecked is the size from which reading the limits costs little beside filling the slice.
	leastChecked = 16 * mebibyte
)

// limit is one bound on the memory of the process, in bytes.
type limit struct {
	name  string
	total int64
	// room is the largest allocation that may still succeed.
	room int64
}

// shortage is the error for an allocation that a limit has no room for.
type shortage struct {
	needed int64
	limit  limit
}

func (s *shortage) Error() string {
	return fmt.Sprintf("not enough memory: the samples need another %d MiB, but %s is %d MiB and leaves room for %d MiB",
		(s.needed+mebibyte-1)/mebibyte, s.limit.name, s.limit.total/mebibyte, max(0, s.limit.room)/mebibyte)
}

// Check returns an error if so many more bytes cannot fit, even after the garbage has been collected.
func Check(bytes int64) error {
	if bytes < leastChecked || findShortage(bytes) == nil {
		return nil
	}
	debug.FreeOSMemory()
	return findShortage(bytes)
}

func findShortage(bytes int64) error {
	for _, l := range limits() {
		if bytes > l.room {
			return &shortage{needed: bytes, limit: l}
		}
	}
	return nil
}

// need panics if count items of type T cannot fit.
func need[T any](count int) {
	var item T
	if err := Check(int64(count) * int64(unsafe.Sizeof(item))); err != nil {
		panic(err)
	}
}

// Make returns a slice of count zeros.
func Make[T any](count int) []T {
	need[T](count)
	return make([]T, count)
}

// Grow is [slices.Grow].
func Grow[T any](items []T, more int) []T {
	if len(items)+more > cap(items) {
		// Go lets a large slice grow by at least a quarter.
		need[T](max(len(items)+more, cap(items)+cap(items)/4))
	}
	return slices.Grow(items, more)
}

// Append is the built-in append.
func Append[T any](items []T, more ...T) []T { return append(Grow(items, len(more)), more...) }

// Catch must be deferred. It stores a refusal of this package in err, and lets any other panic go on.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *shortage:
		*err = cause
	default:
		panic(cause)
	}
}
