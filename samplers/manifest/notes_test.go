package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers/manifest"
)

func TestWhatIsAssumedIsNoted(t *testing.T) {
	farAway := strings.Repeat("x\t1\n", bufferSize)
	for _, test := range []struct {
		file    file
		samples int
		want    string // the start of the only note, after the file's name
	}{
		{named("a.csv", "audio,sample_rate\na,16000\n"), 1, `:1: took "sample_rate" for the size`},
		{named("a.jsonl", `{"start_seconds":3}`), 1, `:1: took "start_seconds" for the size`},
		{named("a.csv", "audio,sample_rate\na,16000\n", "sample_rate"), 1, ""},
		{named("a.csv", "audio,Duration (ms)\na,1\n"), 1, ""},
		{named("a.jsonl", `{"numTokens":3}`), 1, ""},
		{named("a.jsonl", `{"token_count":3}`), 1, ""},
		{named("a.jsonl", `{"input":[{"shape":[3]}]}`), 1, ""},

		{named("a.txt", "352 80\n120 80\n"), 2, `:1: took the first number of each line, such as "352", for an id`},
		{named("a.txt", "352 80\n120 80\n").as("ids"), 2, ""},
		{named("a.tsv", "audio\na.wav\t3\n"), 1, `:1: took "audio" for the folder`},
		{named("a.txt", "0\n5\n"), 2, `:1: took "0" for a sample`},
		{named("a.txt", "0\n5\n", "0"), 1, `:1: took "0" for a header`},
		{named("a.csv", "word,length\na,1\nb,2\ntotal,3\nc,1\n"), 4, `:4: took the row for a sample`},

		{named("a.csv", "text,d\n\"a,1\nb\",2\n", "d"), 1, `:2: took the quotes to enclose a cell`},
		{named("a.tsv", "text\td\n\"a\t1\nb\"\t2\n", "d"), 2, `:2: took the quotes for text`},
		{named("a.tsv", "text\td\n\"a\t1\nb\"\t2\n\"c\td\"\t3\n", "d"), 2, `:2: took the quotes to enclose a cell`},
		{named("a.tsv", "text\td\n\"a\t1\nb\"\t2\n"+farAway+"\"c\t3\n", "d"), 3 + bufferSize, ""},
		{named("a.csv", "text|d\n\"a|1\nb\"|2\n", "d"), 2, ""},
		{named("a.csv", "text,d\n\"a\nb\",2\n", "d"), 1, ""},
		{named("a.csv", "d,text\n1,a\n2,\"b", "d"), 2, `:3: took the open quote in the last line for text`},
	} {
		var notes []string
		ctx := manifest.WithNotes(t.Context(), func(note string) { notes = append(notes, note) })
		sizes, err := open(t, test.file.params()).Sizes(ctx)
		require.NoError(t, err, "%.80q", test.file.text)
		assert.Equal(t, test.samples, sizes.Len(), "%.80q", test.file.text)
		if test.want == "" {
			assert.Empty(t, notes, "%.80q", test.file.text)
		} else if assert.Len(t, notes, 1, "%.80q", test.file.text) {
			assert.Contains(t, notes[0], test.file.name+test.want)
		}
	}
}
