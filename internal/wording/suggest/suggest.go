// Package suggest guesses what a misspelt name was meant to be.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longest bounds the quadratic cost of an edit distance.
const longest = 100

// Nearest returns the candidate that name most resembles, if any is close.
func Nearest(name string, candidates []string) (nearest string, ok bool) {
	if len(name) > longest || name == "" {
		return "", false
	}
	name = fold(name)
	best := 2 * longest
	for _, candidate := range candidates {
		if len(candidate) > longest {
			continue
		}
		folded := fold(candidate)
		distance := levenshtein.ComputeDistance(name, folded)
		if transposed(name, folded) {
			distance = 1
		}
		// Of two that are as near, the one that the name is part of wins: step is steps, not stop.
		rank, part := 2*distance+1, isPart(name, folded) || isPart(folded, name)
		if part {
			rank--
		}
		if near := part || distance <= max(len(name), len(folded))/3; near && rank < best {
			nearest, best, ok = candidate, rank, true
		}
	}
	return nearest, ok
}

// Hint returns "did you mean X?", or "" if no candidate is close.
func Hint(name string, candidates []string) string {
	if nearest, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return ""
}

// IsSlip is the test for warnings, which must not cry wolf. It accepts one wrong
// keystroke, but not names that differ as siblings do: beta1 and beta2, top_k and top_p.
func IsSlip(name, meant string) bool {
	if name == meant || len(name) > longest || len(meant) > longest || min(len(name), len(meant)) < 2 {
		return false
	}
	a, b := fold(name), fold(meant)
	switch {
	case a == b:
		return true
	case stem(name) == stem(meant):
		return false
	case len(a) == len(b) && len(a) < 5: // Short words are a letter apart by chance: data and date.
		return len(a) > 2 && transposed(a, b)
	}
	return transposed(a, b) || levenshtein.ComputeDistance(a, b) == 1
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// stem drops what tells siblings apart: digits, and words of one letter.
func stem(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == '-' || '0' <= r && r <= '9' })
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return len(word) == 1 }), "")
}

func isPart(part, whole string) bool {
	return len(part) >= 4 && (strings.HasPrefix(whole, part) || strings.HasSuffix(whole, part))
}

func transposed(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

// Budget keeps the cost of many suggestions from many candidates in step with the
// input. Few candidates are always worth searching; many, until the budget is spent.
type Budget struct{ spent int }

// Allows reports whether a search of so many candidates should go ahead, and charges for it.
func (b *Budget) Allows(candidates int) bool {
	const few, total = 64, 200_000
	if candidates <= few {
		return true
	}
	b.spent += candidates
	return b.spent-candidates < total
}
