package glob

import (
	"cmp"
	"slices"
	"strings"
)

// comparePaths is the natural order, folder by folder. It decides the indices of samples, so it must never change.
func comparePaths(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "/"), strings.Split(b, "/"), compareNames)
}

// compareNames compares runs of digits by their values, and all else by bytes. Bytes also settle a tie, as of "01" and "1".
func compareNames(a, b string) int {
	restA, restB := a, b
	for restA != "" && restB != "" {
		numberA, afterA := cutNumber(restA)
		numberB, afterB := cutNumber(restB)
		order := cmp.Compare(restA[0], restB[0])
		if numberA != "" && numberB != "" {
			order = compareNumbers(numberA, numberB)
			restA, restB = afterA, afterB
		} else {
			restA, restB = restA[1:], restB[1:]
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(restA), len(restB)), strings.Compare(a, b))
}

// cutNumber splits text after the digits that it starts with.
func cutNumber(text string) (digits, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], rest
}

// compareNumbers compares runs of digits of any length.
func compareNumbers(a, b string) int {
	a = strings.TrimLeft(a, "0")
	b = strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}
