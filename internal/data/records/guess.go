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
	sizeWords = strings.Fields(`size sizes length lengths len lens seqlen duration durations dur shape width height
		frames nframes tokens ntokens samples nsamples words chars characters pixels seconds secs`)
	countedWords = strings.Fields("frame token sample word char character pixel")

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
	isCount := slices.Contains(words, "count")
	for len(words) > 1 && slices.Contains(unitWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return slices.Contains(sizeWords, last) || (isCount && slices.Contains(countedWords, last))
}

// guessField accepts the only numeric field for the size, unless it is an id. It notes a guess that may be wrong.
func (r *reader) guessField(name string, line int) error {
	switch {
	case namesID(name):
		return notASize(line, name)
	case !namesSize(name):
		r.note(line, "took %s for the size, since it is the only numeric field; to confirm or change that, %s",
			wording.Brief(name), howToName)
		r.counter = &counter{name: name, line: line}
	}
	return nil
}

// noteGuessedArray says that the length of the only array was taken for the size.
func (r *reader) noteGuessedArray(name string, line int) {
	r.note(line, "took the length of the array %s for the size, since no other field holds numbers; "+
		"to confirm or change that, %s", wording.Brief(name), howToName)
}

// howToName ends the messages that ask for a choice of fields.
const howToName = "set fields (--fields on the command line)"

func notASize(line int, name string) error {
	return errorAt(line, "the field %s looks like an id or an index, not a size; to say where the sizes are, %s",
		wording.Brief(name), howToName)
}

// counter watches a guessed field, whose values may turn out to be the numbers of the rows.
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
