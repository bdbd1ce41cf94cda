// Package mend makes the fixes that edit a config's keys and values.
//
// The stages judge a tree that has been merged, overridden and given defaults, so a node need not be
// written where its origin points. Each function here first checks that the file does have the key or
// the value at that place, and returns nil if it does not. No fix replaces a reference by a value.
//
// A fix starts as one that the user must ask for. Whoever knows that nothing else can have been
// meant marks it as safe, which lets `regimen lint --fix` make it.
package mend
