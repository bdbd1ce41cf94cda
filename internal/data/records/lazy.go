package records

import (
	"regexp"
	"sync"
)

// lazyRegexp compiles a pattern when it is first used, so that a command that reads no data does not pay for it at start-up.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
