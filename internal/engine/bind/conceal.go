package bind

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Conceal rewrites a message that a component wrote, which knows its parameters only by
// value. Wherever it spells a value in nodes that came from the environment, the reference stands instead.
func Conceal(message string, nodes ...*tree.Node) string {
	masks := map[string]string{}
	numbers := map[float64]string{}
	seen := map[*tree.Node]bool{}
	var collect func(nodes []*tree.Node)
	collect = func(nodes []*tree.Node) {
		for _, n := range nodes {
			if n.Masked() != "" {
				for _, spelling := range spellings(n) {
					masks[spelling] = n.Masked()
				}
				if number, ok := n.Number(); ok {
					numbers[tree.AsFloat(number)] = n.Masked()
				}
			}
			if n.IsContainer() && !seen[n.Def()] {
				seen[n.Def()] = true
				collect(n.Items)
			}
		}
	}
	collect(nodes)
	delete(masks, "")
	if len(masks) == 0 {
		return message
	}
	for _, written := range decimal.FindAllString(message, -1) {
		for _, number := range slices.Sorted(maps.Keys(numbers)) {
			if roundsTo(number, written) {
				masks[written] = numbers[number]
			}
		}
	}
	return replaceWords(message, masks)
}

var decimal = regexp.MustCompile(`-?\d+(\.\d+)?(e[+-]\d+)?`)

// roundsTo reports whether a format such as %.2f or %e would spell number as written.
func roundsTo(number float64, written string) bool {
	digits, _, hasExponent := strings.Cut(written, "e")
	_, decimals, _ := strings.Cut(digits, ".")
	if hasExponent {
		return strconv.FormatFloat(number, 'e', len(decimals), 64) == written
	}
	return decimals != "" && strconv.FormatFloat(number, 'f', len(decimals), 64) == written
}

func spellings(n *tree.Node) []string {
	text := tree.ScalarText(n.Value)
	all := append(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ':' }),
		text, strings.Trim(fmt.Sprintf("%q", text), `"`))
	if number, ok := n.Number(); ok {
		f := tree.AsFloat(number)
		return append(all, fmt.Sprint(number), fmt.Sprint(f), fmt.Sprintf("%.3g", f), tree.FormatFloat(f), strings.TrimSuffix(tree.FormatFloat(f), ".0"))
	}
	if duration, err := time.ParseDuration(text); err == nil {
		all = append(all, duration.String())
	}
	_, path := Locate(n)
	return append(all, path)
}

// replaceWords replaces the longest match at each place, unless it is short and only a part of a word or a number.
func replaceWords(message string, masks map[string]string) string {
	words := slices.SortedFunc(maps.Keys(masks), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	isWord := func(i int) bool {
		return i >= 0 && i < len(message) && message[i] != '-' && tree.IsBareKeyByte(message[i])
	}
	joined := func(edge, outward int) bool {
		next := edge + outward
		return isWord(edge) && (isWord(next) || isWord(next+outward) && message[next] == '.' && message[next+outward] <= '9')
	}
	var out strings.Builder
	for i := 0; i < len(message); {
		match := slices.IndexFunc(words, func(word string) bool {
			const noCoincidence = 8
			return strings.HasPrefix(message[i:], word) && (len(word) >= noCoincidence || !joined(i, -1) && !joined(i+len(word)-1, +1))
		})
		if match < 0 {
			out.WriteByte(message[i])
			i++
			continue
		}
		out.WriteString(masks[words[match]])
		i += len(words[match])
	}
	return out.String()
}
