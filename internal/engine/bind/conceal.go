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

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Conceal rewrites a message that a component wrote, which knows its parameters only by value. Wherever
// the message spells a value in nodes that came from the environment, the reference stands instead.
func Conceal(message string, nodes ...*tree.Node) string {
	s := secrets{texts: map[string]string{}, numbers: map[float64]string{}, seen: map[*tree.Node]bool{}}
	s.collect(nodes)
	delete(s.texts, "")
	if len(s.texts) == 0 {
		return message
	}
	for _, written := range decimal.FindAllString(message, -1) {
		for _, number := range slices.Sorted(maps.Keys(s.numbers)) {
			if roundsTo(number, written) {
				s.texts[written] = s.numbers[number]
			}
		}
	}
	return replaceWords(message, s.texts)
}

// secrets are the values that came from the environment, each with the reference to show in its place.
type secrets struct {
	texts   map[string]string
	numbers map[float64]string
	seen    map[*tree.Node]bool
}

func (s secrets) collect(nodes []*tree.Node) {
	for _, n := range nodes {
		if mask := n.Masked(); mask != "" {
			for _, spelling := range spellings(n) {
				s.texts[spelling] = mask
			}
			if number, ok := n.Number(); ok {
				s.numbers[tree.AsFloat(number)] = mask
			}
		}
		if n.IsContainer() && !s.seen[n.Def()] {
			s.seen[n.Def()] = true
			s.collect(n.Items)
		}
	}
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

// spellings returns the ways in which a message may spell the value of n, or a word of it.
func spellings(n *tree.Node) []string {
	text := tree.ScalarText(n.Value)
	all := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ':' })
	all = append(all, text, strings.Trim(strconv.Quote(text), `"`))
	if number, ok := n.Number(); ok {
		f := tree.AsFloat(number)
		asPython := tree.FormatFloat(f)
		return append(all, fmt.Sprint(number), fmt.Sprint(f), fmt.Sprintf("%.3g", f), asPython, strings.TrimSuffix(asPython, ".0"))
	}
	if duration, err := time.ParseDuration(text); err == nil {
		all = append(all, duration.String())
	}
	_, path := typed.Locate(n)
	return append(all, path)
}

// replaceWords replaces the longest match at each place of the message.
func replaceWords(message string, masks map[string]string) string {
	words := slices.SortedFunc(maps.Keys(masks), func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var out strings.Builder
	for i := 0; i < len(message); {
		match := slices.IndexFunc(words, func(word string) bool { return standsAt(message, i, word) })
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

// standsAt reports whether the message has word at an offset. A short word does not count as a part of a longer word or number.
func standsAt(message string, offset int, word string) bool {
	const tooLongForChance = 8
	if !strings.HasPrefix(message[offset:], word) {
		return false
	}
	if len(word) >= tooLongForChance {
		return true
	}
	return !runsOn(message, offset, -1) && !runsOn(message, offset+len(word)-1, +1)
}

// runsOn reports whether the word or number that has the byte at edge goes on in a direction.
func runsOn(message string, edge, direction int) bool {
	isWordByte := func(i int) bool {
		return i >= 0 && i < len(message) && message[i] != '-' && tree.IsBareKeyByte(message[i])
	}
	next := edge + direction
	afterNext := next + direction
	acrossPoint := isWordByte(afterNext) && message[next] == '.' && unicode.IsDigit(rune(message[afterNext]))
	return isWordByte(edge) && (isWordByte(next) || acrossPoint)
}
