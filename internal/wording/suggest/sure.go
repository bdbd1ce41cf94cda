package suggest

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// IsSure reports whether name can only be a misspelling of meant, so that it may be corrected unasked.
// It must be a slip that leaves the digits and the first letter alone, and no other candidate may be as close.
func IsSure(name, meant string, candidates []string) bool {
	if !IsSlip(name, meant) || digits(name) != digits(meant) {
		return false
	}
	distance := keystrokes(name, meant)
	if distance > 0 && !startAlike(fold(name), fold(meant)) {
		return false
	}
	isRival := func(other string) bool {
		return other != meant && len(other) <= longest && keystrokes(name, other) <= distance
	}
	return !slices.ContainsFunc(candidates, isRival)
}

// IsSureChoice is [IsSure] for a value among choices. There a letter after a short word often names a variant, as in adam and adamw.
func IsSureChoice(word, meant string, choices []string) bool {
	const short = 4
	a, b := fold(word), fold(meant)
	if len(a) > len(b) {
		a, b = b, a
	}
	isVariant := len(a) <= short && len(a) < len(b) && strings.HasPrefix(b, a)
	return !isVariant && IsSure(word, meant, choices)
}

// keystrokes returns the distance between two names, in which swapping two neighbours counts as one.
func keystrokes(a, b string) int {
	a, b = fold(a), fold(b)
	if transposed(a, b) {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

// startAlike tells a slip from another word, which a first letter often makes: float16 and bfloat16, or sync and async.
func startAlike(a, b string) bool {
	return a != "" && b != "" && (a[0] == b[0] || transposed(a, b))
}

func digits(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
}
