package suggest

import (
	"cmp"

	"github.com/regimen/regimen/internal/wording"
)

// KeyHint is the hint for a key that a table may not have: the key that it resembles, or else all that the table may have.
func KeyHint(key string, allowed []string) string {
	if hint := Hint(key, allowed); hint != "" {
		return hint
	}
	return "the keys here are " + cmp.Or(wording.List(allowed, "and"), "none")
}
