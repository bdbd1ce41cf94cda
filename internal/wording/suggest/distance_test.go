package suggest

import (
	"testing"

	"github.com/agnivade/levenshtein"
	"github.com/stretchr/testify/require"
)

func TestOneEditAgreesWithTheDistance(t *testing.T) {
	words := []string{""}
	for i := 0; len([]rune(words[i])) < 4; i++ {
		words = append(words, words[i]+"a", words[i]+"é", words[i]+"è")
	}
	for _, a := range words {
		for _, b := range words {
			require.Equal(t, levenshtein.ComputeDistance(a, b) <= 1, isWithinOneEdit(a, b), "%q and %q", a, b)
		}
	}
}
