package records

import (
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

// findField returns the positions of the names that match field: exactly or, if none does, ignoring case and outer spaces.
func findField(names []string, field string) (positions []int) {
	loosely := func(a, b string) bool { return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b)) }
	for _, matches := range []func(a, b string) bool{func(a, b string) bool { return a == b }, loosely} {
		for i, name := range names {
			if matches(name, field) {
				positions = append(positions, i)
			}
		}
		if positions != nil {
			break
		}
	}
	return positions
}

func listFields(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = wording.Brief(name)
	}
	return cmp.Or(wording.List(quoted, "and"), "none")
}

func noChoice(line int, numeric []string) error {
	return errorAt(line, "say which fields hold the sizes; the numeric fields found are %s", listFields(numeric))
}

func unmatched(line int, field string, matches int, numeric []string) error {
	if matches > 1 {
		return &Error{line, field, "it is ambiguous, since more than one field has that name"}
	}
	return &Error{line, field, "it is missing; the numeric fields found are " + listFields(numeric)}
}
