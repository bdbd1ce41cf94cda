package textfile_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/data/textfile"
)

func TestTextIsWrittenBackAsItWasRead(t *testing.T) {
	for file, want := range map[string]string{
		"": "", "\xEF\xBB\xBF": "", "\xFF\xFE": "", "\xFE\xFF": "",
		"é": "é", "\xEF\xBB\xBFé": "é", "\xFF\xFE\xE9\x00": "é", "\xFE\xFF\x00\xE9": "é",
		"\uFFFD": "\uFFFD", "\xFF\xFE\xFD\xFF": "\uFFFD", "\uFEFF\uFEFFa": "\uFEFFa", "a\x00b": "a\x00b",
	} {
		text, encoding, err := textfile.Decode([]byte(file))
		require.NoError(t, err, "%q", file)
		assert.Equal(t, want, text)
		again, err := encoding.Encode(text)
		require.NoError(t, err)
		assert.Equal(t, file, string(again))

		stream, err := textfile.NewReader(iotest.OneByteReader(strings.NewReader(file)))
		require.NoError(t, err)
		streamed, err := io.ReadAll(stream)
		require.NoError(t, err)
		assert.Equal(t, want, string(streamed))
	}
}

func TestBytesThatCannotBeReadAreAnError(t *testing.T) {
	for file, cause := range map[string]string{
		"a\xE9": "not UTF-8", "\xEF\xBB\xBFa\xE9": "not UTF-8",
		"\xFF\xFEa\x00b": "cut off", "\xFE\xFF\x00a\xD8\x00": "damaged",
	} {
		text, _, err := textfile.Decode([]byte(file))
		assert.ErrorContains(t, err, cause, "%q", file)
		assert.Equal(t, "a\uFFFD", text)
	}
}
