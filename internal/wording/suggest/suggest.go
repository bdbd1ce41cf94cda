// Package suggest guesses what a misspelt name was meant to be.
//
// It has three tests, for three situations. When a name is known to be wrong, any guess may help, so
// [Nearest] and [Hint] are generous. When a name may well be right, a wrong guess is a false alarm,
// so [IsSlip] accepts only a slip, which is one wrong keystroke. When a name is to be corrected
// unasked, a wrong guess changes the run, so [IsSure] accepts only a slip that has one reading.
//
// Names are compared folded, which means in lower case and without "_" and "-". The distance between
// two names is the number of characters to add, drop or change to turn one into the other.
package suggest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longest is the length of the longest name that is compared. It bounds the quadratic cost of a distance.
const longest = 100

// Nearest returns the candidate that name most resembles, if any is close.
func Nearest(name string, candidates []string) (nearest string, ok bool) {
	if len(name) > longest || name == "" {
		return "", false
	}
	name = fold(name)
	bestRank := 2 * longest
	for _, candidate := range candidates {
		if len(candidate) > longest {
			continue
		}
		folded := fold(candidate)
		distance := levenshtein.ComputeDistance(name, folded)
		if transposed(name, folded) {
			distance = 1
		}
		overlaps := isPart(name, folded) || isPart(folded, name)
		isClose := overlaps || distance <= max(len(name), len(folded))/3
		// The lowest rank wins. At the same distance an overlap decides, so that step suggests steps and not stop.
		rank := 2 * distance
		if !overlaps {
			rank++
		}
		if isClose && rank < bestRank {
			nearest, ok = candidate, true
			bestRank = rank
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

// IsSlip reports whether name is one wrong keystroke from meant. Names that differ as
// siblings do are no slip, such as beta1 and beta2, or top_k and top_p.
func IsSlip(name, meant string) bool {
	tooLong := max(len(name), len(meant)) > longest
	tooShort := min(len(name), len(meant)) < 2
	if name == meant || tooLong || tooShort {
		return false
	}
	a, b := fold(name), fold(meant)
	switch {
	case a == b:
		return true
	case !transposed(a, b) && !isWithinOneEdit(a, b): // Most pairs end here, so the dearer test comes after.
		return false
	case stem(name) == stem(meant):
		return false
	case len(a) == len(b) && len(a) < 5: // Short words are a letter apart by chance: data and date.
		return len(a) > 2 && transposed(a, b)
	}
	return true
}

// isWithinOneEdit reports whether the distance between a and b is at most 1, in linear time.
func isWithinOneEdit(a, b string) bool {
	for a != "" && b != "" {
		_, sizeA := utf8.DecodeRuneInString(a)
		_, sizeB := utf8.DecodeRuneInString(b)
		restA, restB := a[sizeA:], b[sizeB:]
		if a[:sizeA] != b[:sizeB] {
			return restA == restB || restA == b || a == restB
		}
		a, b = restA, restB
	}
	return utf8.RuneCountInString(a)+utf8.RuneCountInString(b) <= 1
}

var separators = strings.NewReplacer("_", "", "-", "")

func fold(name string) string { return separators.Replace(strings.ToLower(name)) }

// stem drops what tells siblings apart: digits, and words of one letter.
func stem(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool {
		isDigit := '0' <= r && r <= '9'
		return isDigit || r == '_' || r == '-'
	})
	words = slices.DeleteFunc(words, func(word string) bool { return len(word) == 1 })
	return strings.Join(words, "")
}

// isPart reports whether whole starts or ends with part, and part is too long for that to be chance.
func isPart(part, whole string) bool {
	return len(part) >= 4 && (strings.HasPrefix(whole, part) || strings.HasSuffix(whole, part))
}

// transposed reports whether a and b differ only in that two neighbouring characters are swapped.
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

// Budget bounds the time spent on suggestions, which would be quadratic in a config that has many
// wrong names and many candidates. A search of a few candidates is always allowed.
// Larger searches are allowed until the budget is spent. The zero value is a full budget.
type Budget struct{ spent int }

// Allows reports whether a search of so many candidates should go ahead, and charges for it.
func (b *Budget) Allows(candidates int) bool {
	const few, total = 64, 200_000
	if candidates <= few {
		return true
	}
	allowed := b.spent < total
	b.spent += candidates
	return allowed
}
