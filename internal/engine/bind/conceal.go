package bind

import (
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
	"github.com/regimen/regimen/internal/wording"
)

// Concealer rewrites the messages that components write, which know their parameters only by value.
// Wherever a message spells the value of an environment variable, the reference stands instead.
type Concealer struct {
	// texts and numbers have the secret values, each with the reference to show in its place.
	texts   map[string]string
	numbers map[float64]string
	lengths []int // of the keys of texts, longest first
	// rounded has the numbers as each format spells them. It is filled as formats are met.
	rounded map[numberFormat]map[string]string
	seen    map[*tree.Node]bool
}

// numberFormat is a format such as %.2f or %.3e.
type numberFormat struct {
	verb     byte
	decimals int
}

// NewConcealer returns a concealer of the secrets in nodes, and in all that they hold.
// Where two secrets have one value, the later one's reference is shown.
func NewConcealer(nodes ...*tree.Node) *Concealer {
	c := &Concealer{
		texts:   map[string]string{},
		numbers: map[float64]string{},
		rounded: map[numberFormat]map[string]string{},
		seen:    map[*tree.Node]bool{},
	}
	c.collect(nodes)
	delete(c.texts, "")
	for text := range c.texts {
		c.lengths = append(c.lengths, len(text))
	}
	slices.Sort(c.lengths)
	c.lengths = slices.Compact(c.lengths)
	slices.Reverse(c.lengths)
	return c
}

// Reveal lets messages show a number that the user knows anyway, though a secret has the same value.
func (c *Concealer) Reveal(number int64) {
	delete(c.texts, strconv.FormatInt(number, 10))
	delete(c.texts, wording.Thousands(number))
	delete(c.numbers, float64(number))
}

func (c *Concealer) collect(nodes []*tree.Node) {
	for _, n := range nodes {
		if n.IsSecret() {
			for _, spelling := range spellings(n) {
				c.texts[spelling] = n.Masked()
			}
			if number, ok := n.Number(); ok {
				c.numbers[tree.AsFloat(number)] = n.Masked()
			}
		}
		if n.IsContainer() && !c.seen[n.Def()] {
			c.seen[n.Def()] = true
			c.collect(n.Items)
		}
	}
}

// spellings returns the ways in which a message may spell the value of n, or a word of it.
func spellings(n *tree.Node) []string {
	text := tree.ScalarText(n.Value)
	all := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ':' })
	all = append(all, text, strings.Trim(strconv.Quote(text), `"`))
	if number, ok := n.Number(); ok {
		f := tree.AsFloat(number)
		asPython := tree.FormatFloat(f)
		if whole, ok := number.(int64); ok {
			all = append(all, wording.Thousands(whole))
		} else if float64(int64(f)) == f {
			all = append(all, wording.Thousands(int64(f)))
		}
		return append(all, fmt.Sprint(number), fmt.Sprint(f), fmt.Sprintf("%.3g", f), asPython, strings.TrimSuffix(asPython, ".0"))
	}
	if duration, err := time.ParseDuration(text); err == nil {
		all = append(all, duration.String())
	}
	_, path := typed.Locate(n)
	// A message names the files that a pattern matched, which start with the folder before its first wildcard.
	for _, pattern := range []string{text, path} {
		if wildcard := strings.IndexAny(pattern, "*?[{"); wildcard >= 0 {
			all = append(all, pattern[:strings.LastIndexAny(pattern[:wildcard], `/\`)+1])
		}
	}
	return append(all, path)
}

// Message returns a message with its secrets replaced by their references.
func (c *Concealer) Message(message string) string {
	return c.replace(message, func(mask string) string { return mask })
}

// Hint is [Concealer.Message] for a hint, whose values are to be copied into the config. There a reference needs quotes.
func (c *Concealer) Hint(hint string) string { return c.replace(hint, wording.Quote) }

func (c *Concealer) replace(message string, spell func(mask string) string) string {
	if len(c.texts) == 0 {
		return message
	}
	var out strings.Builder
	for i := 0; i < len(message); {
		mask, length := c.secretAt(message, i)
		if length == 0 {
			out.WriteByte(message[i])
			i++
			continue
		}
		out.WriteString(spell(mask))
		i += length
	}
	return out.String()
}

var fraction = regexp.MustCompile(`^-?\d+(\.\d+(e[+-]\d+)?|e[+-]\d+)`)

// secretAt returns the longest secret that the message has at an offset. Its length is 0 if there is none.
func (c *Concealer) secretAt(message string, offset int) (mask string, length int) {
	rest := message[offset:]
	if written := fraction.FindString(rest); written != "" && standsAlone(message, offset, len(written)) {
		if mask = c.roundedTo(written); mask != "" {
			length = len(written)
		}
	}
	for _, size := range c.lengths {
		if size <= length {
			break
		}
		if size <= len(rest) && c.texts[rest[:size]] != "" && standsAlone(message, offset, size) {
			return c.texts[rest[:size]], size
		}
	}
	return mask, length
}

// roundedTo returns the reference of the number, if any, that a format such as %.2f or %e would spell as written.
func (c *Concealer) roundedTo(written string) string {
	digits, _, hasExponent := strings.Cut(written, "e")
	_, decimals, _ := strings.Cut(digits, ".")
	format := numberFormat{verb: 'f', decimals: len(decimals)}
	if hasExponent {
		format.verb = 'e'
	}
	if c.rounded[format] == nil {
		c.rounded[format] = map[string]string{}
		for _, number := range slices.Sorted(maps.Keys(c.numbers)) {
			c.rounded[format][strconv.FormatFloat(number, format.verb, format.decimals, 64)] = c.numbers[number]
		}
	}
	return c.rounded[format][written]
}

// standsAlone reports whether a part of the message is more than a piece of a longer word or number. A long part always is.
func standsAlone(message string, offset, length int) bool {
	const tooLongForChance = 8
	if length >= tooLongForChance {
		return true
	}
	return !runsOn(message, offset, -1) && !runsOn(message, offset+length-1, +1)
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
