package config_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/regimen/regimen/config"
)

// invalidTOMLCodes are the codes of the diagnostics that say that a file is not TOML.
var invalidTOMLCodes = []string{"syntax", "duplicate-key", "encoding"}

// FuzzTOML compares our reader with the decoder of BurntSushi/toml. They must agree on
// whether a text is TOML, apart from the decoder's known faults, and on its values.
func FuzzTOML(f *testing.F) {
	for _, seed := range []string{
		"a = 1\nb.c = -0.0\n[d.e]\nf = [1, [2.5e3], {g = 'h'}]\n[d]\ni = nan # j\n",
		"[[a]]\nb = 1\n[a.c]\n[[a.d]]\n[[a]]\n",
		"\"\" = \"\\u00e9\\n\"\r\n'a.b' = \"\"\"\nx\\\n  y\"\"\"\"\"\nc = '''x''''\n",
		"a = 1979-05-27 07:32:00Z\nb = 07:32\nc = 1979-05-27\nd = 0x_1\n",
		"a = {\n b.c = true, # d\n}\n",
		"a.b = 1\na = 2\n",
		"a = [1\"\"\", 2\"\"\"]",
		"\xFF\xFEa\x00=\x001\x00",
		"\xFF\xFEa=1",
		"a = " + strings.Repeat("[", 65) + strings.Repeat("]", 65),
		"a = { '@schedules' = 'constant.v1', rate = '${b}' }\nb = 1",
	} {
		f.Add([]byte(seed))
	}
	files := corpus(f)
	for _, name := range slices.Concat(documentsIn(f, files, "valid"), documentsIn(f, files, "invalid")) {
		f.Add([]byte(files[name]))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		files := mainOnly(string(data))
		cfg := requireSound(t, files)
		faults := files.faults(t, drawnVars)
		if slices.ContainsFunc(faults, func(d config.Diagnostic) bool { return d.Code == "limit" }) {
			return // The decoder has no limits, and we stop reading at one.
		}
		refusal := slices.IndexFunc(faults, func(d config.Diagnostic) bool { return slices.Contains(invalidTOMLCodes, d.Code) })

		text := asUTF8(t, data)
		want, keys, err := decode(text)
		if refusal >= 0 {
			if err == nil {
				require.True(t, isKnownLeniency(faults[refusal], data, text, keys), "only the decoder accepts %q: %v", text, faults)
			}
			return
		}
		require.NoError(t, err, "only we accept %q", text)

		if usesLanguage(want) {
			return
		}
		require.NotNil(t, cfg, "plain TOML is refused: %v", faults)
		// We read CRLF in a string as LF, which TOML allows.
		want, _, err = decode(strings.ReplaceAll(text, "\r\n", "\n"))
		require.NoError(t, err)
		got, _, err := decode(tomlText(t, cfg, config.ExportOptions{}))
		require.NoError(t, err)
		require.Equal(t, comparableTOML(want), comparableTOML(got))
	})
}

func hasUTF16Mark(data []byte) bool {
	return strings.HasPrefix(string(data), "\xFF\xFE") || strings.HasPrefix(string(data), "\xFE\xFF")
}

// asUTF8 converts UTF-16 with a byte-order mark, which we read and the decoder does not.
func asUTF8(t *testing.T, data []byte) string {
	t.Helper()
	if !hasUTF16Mark(data) {
		return string(data)
	}
	text, err := unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Bytes(data)
	require.NoError(t, err)
	return "\uFEFF" + string(text)
}

// decode returns the decoder's values, and the keys that a header or an "=" defines.
// The decoder panics on some bad tokens, which counts as a refusal.
func decode(text string) (values map[string]any, keys []toml.Key, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the decoder panics: %v", cause)
		}
	}()
	metadata, err := toml.Decode(text, &values)
	return values, metadata.Keys(), err
}

// usesLanguage reports whether a value has a key or a string that means more in a config than in TOML.
func usesLanguage(value any) bool {
	switch v := value.(type) {
	case string:
		return strings.Contains(v, "${")
	case []any:
		return slices.ContainsFunc(v, usesLanguage)
	case []map[string]any:
		return slices.ContainsFunc(v, func(table map[string]any) bool { return usesLanguage(table) })
	case map[string]any:
		for key, item := range v {
			if strings.HasPrefix(key, "@") || usesLanguage(item) {
				return true
			}
		}
	}
	return false
}

var (
	offsetOutOfRange = regexp.MustCompile(`^\d{4}-\d\d-\d\d[Tt ][\d:.]+[+-](24:\d\d|\d\d:60)$`)
	headerLine       = regexp.MustCompile(`^[ \t]*\[[^={]*\][ \t]*(#.*)?\r?$`)
)

// isKnownLeniency reports whether we refused data for a mistake that the decoder is known to let through.
// The text is data as UTF-8, and the keys are those that the decoder found in the text.
func isKnownLeniency(d config.Diagnostic, data []byte, text string, keys []toml.Key) bool {
	if d.Code == "encoding" {
		return hasUTF16Mark(data) // The conversion for the decoder hides damaged UTF-16.
	}
	lines := strings.Split(strings.TrimPrefix(text, "\uFEFF"), "\n")
	line := []rune(lines[d.Line-1])
	end := min(max(d.EndColumn, d.Column)-1, len(line))
	marked := string(line[d.Column-1 : end])
	if d.Code == "syntax" {
		return offsetOutOfRange.MatchString(marked)
	}

	// The decoder misses redefinitions that involve a dotted key or an inline value, but none between two headers.
	first := d.Found().Related[0]
	firstLine, _ := first.Source.Position(first.Span.Start)
	if headerLine.MatchString(lines[firstLine-1]) && headerLine.MatchString(lines[d.Line-1]) {
		return false
	}
	// A key may lead through a table again, as the a of a.b and a.c does, unless a header or an "=" has defined that table.
	leadsThrough := strings.HasPrefix(strings.TrimSpace(string(line[end:])), ".")
	if !leadsThrough {
		return true
	}
	_, segment, err := decode(marked + " = 0")
	return err == nil && slices.ContainsFunc(keys, func(key toml.Key) bool { return key[len(key)-1] == segment[0][0] })
}

// comparableTOML rewrites what the decoder returns, so that equal TOML values are equal in Go.
func comparableTOML(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, item := range v {
			v[key] = comparableTOML(item)
		}
	case []map[string]any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = comparableTOML(item)
		}
		return items
	case []any:
		for i, item := range v {
			v[i] = comparableTOML(item)
		}
	case float64:
		if math.IsNaN(v) {
			v = math.NaN() // The sign of a NaN means nothing.
		}
		return math.Float64bits(v)
	case time.Time:
		if kind := v.Location().String(); strings.HasSuffix(kind, "-local") {
			return [2]string{kind, v.Format("2006-01-02T15:04:05.999999999")}
		}
		return [2]string{"datetime", v.Format(time.RFC3339Nano)}
	}
	return value
}
