package records

import (
	"cmp"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

// findField returns the positions of the names that are field.
// If there are none, it looks again and ignores case and outer spaces.
func findField(names []string, field string) []int {
	if exact := positionsWhere(names, func(name string) bool { return name == field }); exact != nil {
		return exact
	}
	return positionsWhere(names, func(name string) bool { return IsSameName(name, field) })
}

// IsSameName reports whether two names of fields differ only in case and outer spaces.
func IsSameName(a, b string) bool {
	return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
}

func positionsWhere(names []string, matches func(string) bool) (positions []int) {
	for i, name := range names {
		if matches(name) {
			positions = append(positions, i)
		}
	}
	return positions
}

// ListFields quotes and joins names for a message. It returns "none" if there are none.
func ListFields(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = wording.Brief(name)
	}
	return cmp.Or(wording.List(quoted, "and"), "none")
}

// noChoice is the error for a file that has no single numeric field, when the caller named none.
func noChoice(line int, numeric []string) error {
	return errorAt(line, "say which fields hold the sizes; the numeric fields found are %s; %s",
		ListFields(numeric), howToName)
}

// unmatched is the error for a field that matches no name, or several.
func unmatched(line int, field string, matches int, numeric []string) error {
	if matches > 1 {
		return fieldError(line, field, "it is ambiguous, since more than one field has that name")
	}
	return fieldError(line, field, "it is missing; the numeric fields found are %s", ListFields(numeric))
}
