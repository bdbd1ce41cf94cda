package records

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/wording"
)

// These are the words by which the name of a field tells what the field holds.
var (
	idWords = strings.Fields("id ids idx index indices uid uuid key row rowid rownum no nr unnamed uttid speakerid")
	// A unit or a counting word says nothing about what is measured, as in duration_ms and token_count.
	unitWords = strings.Fields("s sec secs seconds ms msec millis milliseconds px in count")
	sizeWords = strings.Fields(`size sizes length lengths len lens seqlen seqlength duration durations dur shape
		width height frames nframes numframes tokens ntokens numtokens samples nsamples numsamples words nwords
		chars nchars characters pixels seconds secs`)
	countedWords = strings.Fields("frame token sample word char character pixel")
	// These words make a size that of something other than the sample, as in hop_length and start_frames.
	otherWords = strings.Fields("batch vocab hop window win stride offset start end max min per")

	// nameWord matches each word of a name such as num_tokens, numTokens or speakerID.
	nameWord = lazyRegexp(`\p{Lu}?\p{Ll}+|\p{Lu}+|\p{Lo}+`)
)

func wordsOf(name string) []string {
	words := nameWord().FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

func hasAny(words []string, wanted ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
}

// namesTokens reports whether an array is called as a sample's tokens are, so that its length is the sample's size.
func namesTokens(name string) bool {
	return slices.Contains([]string{"input ids", "token ids", "tokens"}, strings.Join(wordsOf(name), " "))
}

// namesID reports whether a field is called as an id or an index is. The last word decides, so id_length is none.
func namesID(name string) bool {
	name = strings.TrimSpace(name)
	// pandas heads its index with nothing, and with one of the "level" names once it has become a column.
	if name == "" || name == "#" || name == "level_0" || strings.HasPrefix(name, "__index_level_") {
		return true
	}
	words := wordsOf(name)
	return len(words) > 0 && slices.Contains(idWords, words[len(words)-1])
}

// namesSize reports whether a field's name says that it holds a size, as n_frames does and sample_rate does not.
func namesSize(name string) bool {
	words := wordsOf(name)
	if hasAny(words, otherWords...) {
		return false
	}
	isCount := hasAny(words, "count", "num", "n")
	for len(words) > 1 && slices.Contains(unitWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return slices.Contains(sizeWords, last) || (isCount && slices.Contains(countedWords, last))
}

// onlyCandidate returns the only one of the numeric fields that is no id or index.
func onlyCandidate(line int, numeric []string) (string, error) {
	isID := func(name string) bool { return namesID(name) && !namesTokens(name) }
	candidates := slices.DeleteFunc(slices.Clone(numeric), isID)
	switch {
	case len(candidates) == 1:
		return candidates[0], nil
	case len(numeric) == 1:
		return "", notASize(line, numeric[0])
	}
	return "", noChoice(line, numeric)
}

// checkUnasked refuses a field that the caller did not name, unless the field's own name says that it holds the size.
// The values of an array are its lengths.
func checkUnasked(line int, name string, isArray bool) error {
	isTokenID := namesTokens(name) && isDigit(name[len(name)-1]) // such as tokens.0
	switch {
	case isArray && !namesTokens(name):
		return errorAt(line, "only the array %s holds numbers, and its length may not be the size; "+
			"to take that length or an item, %s", wording.Brief(name), howToName)
	case !isArray && (isTokenID || !namesSize(name)):
		return errorAt(line, "the name of the field %s does not say that it is a size; to take it for one, %s",
			wording.Brief(name), howToName)
	}
	return nil
}

func notASize(line int, name string) error {
	return errorAt(line, "the field %s looks like an id or an index, not a size; to say where the sizes are, %s",
		wording.Brief(name), howToName)
}

// counter watches the first item of arrays that are records, whose values may turn out to be the numbers of the rows.
// It is nil for any other field.
type counter struct {
	name   string
	line   int
	first  float64
	rows   int
	broken bool // a value was not one more than the value before it
}

func (c *counter) add(value float64) {
	if c == nil {
		return
	}
	if c.rows == 0 {
		c.first = value
	}
	if value != c.first+float64(c.rows) {
		c.broken = true
	}
	c.rows++
}

// check returns an error if the values were 0, 1, 2 or 1, 2, 3 and so on.
// A few real sizes may be 1, 2 and 3, so it takes more rows to believe a count from 1.
func (c *counter) check() error {
	if c == nil || c.broken {
		return nil
	}
	if (c.first == 0 && c.rows >= 3) || (c.first == 1 && c.rows >= 10) {
		return notASize(c.line, c.name)
	}
	return nil
}
