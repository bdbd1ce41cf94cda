package config_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/regimen/regimen/config"
)

func TestFixAllKeepsTheEncodingAndTheLineEndings(t *testing.T) {
	const text = "# é😀\r\n[k]\r\n'@parts' = 'knob.v1'\r\n«gian|gain» = «'2'|2»\r\n"
	for name, codec := range map[string]encoding.Encoding{
		"UTF-8":             unicode.UTF8,
		"UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16, little":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16, big":       unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		before, err := codec.NewEncoder().String(change.ReplaceAllString(text, "$1"))
		require.NoError(t, err)
		after, err := codec.NewEncoder().String(change.ReplaceAllString(text, "$2"))
		require.NoError(t, err)

		result := config.FixAll([]string{"main.toml"}, mainOnly(before).inMemory()...)
		require.Len(t, result.Files, 1, name)
		assert.Equal(t, after, string(result.Files[0].Data), name)
		assert.Len(t, result.Files[0].Mended, 2, name)
	}
}

// damage returns text with one slip of the kinds that fixes mend.
func damage(text string, random *rand.Rand) string {
	pick := func(pattern string) (start, end int) {
		all := regexp.MustCompile(pattern).FindAllStringSubmatchIndex(text, -1)
		if len(all) == 0 {
			return 0, 0
		}
		match := all[random.IntN(len(all))]
		return match[2], match[3]
	}
	replace := func(pattern string, with func(string) string) string {
		start, end := pick(pattern)
		return text[:start] + with(text[start:end]) + text[end:]
	}
	drop := func(string) string { return "" }
	switch random.IntN(7) {
	case 0:
		return replace(`= ([0-9][0-9.e_-]*|true|false)`, strconv.Quote)
	case 1:
		return replace(`(?m)^(\w+ = .*\n)`, drop)
	case 2:
		return replace(`("[@$][^"]*")`, func(quoted string) string { return strings.Trim(quoted, `"`) })
	case 3:
		return replace(`\w( =) `, func(string) string { return ":" })
	case 4:
		return replace(` (0)\.`, drop)
	default:
		return replace(`[a-z]{2}([a-z])`, drop)
	}
}

func countOf(found config.Diagnostics, counts func(config.Diagnostic) bool) (count int) {
	for _, d := range found {
		if counts(d) {
			count++
		}
	}
	return count
}

// assertEachFixMends makes each fix of the files alone, and returns how many there are.
func assertEachFixMends(t *testing.T, files fileSet, options ...config.Option) (fixes int) {
	t.Helper()
	before := files.linted(options...)
	for _, d := range before {
		fix, ok := d.Fix()
		if !ok {
			continue
		}
		fixes++
		fixed := files.fixed(fix)
		after := fixed.linted(options...)
		isSame := func(other config.Diagnostic) bool {
			return other.Code == d.Code && other.Path == d.Path && other.Message == d.Message && other.Line == d.Line
		}
		story := fmt.Sprintf("%v\nthe fix %q gives\n%s\n%v", d, fix.Message, fixed["main.toml"], after)
		require.Less(t, countOf(after, isSame), countOf(before, isSame), story)
		// After a syntax error the rest of its line is not read, so mending it may bring another to light.
		isNotTOML := func(other config.Diagnostic) bool {
			wasHidden := d.Code == "syntax" && other.Line == d.Line && other.Column > d.Column
			return (other.Code == "syntax" || other.Code == "duplicate-key") && !wasHidden
		}
		require.LessOrEqual(t, countOf(after, isNotTOML), countOf(before, isNotTOML), story)
		require.False(t, fix.Safe && d.Severity == config.SeverityWarning, story)
	}
	return fixes
}

func TestEachFixRemovesItsDiagnosticAndLeavesTOML(t *testing.T) {
	cases, err := filepath.Glob("../testdata/lint/*/*.toml")
	require.NoError(t, err)
	recipes, err := filepath.Glob("../examples/recipes/*.toml")
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	fixes := 0
	for _, name := range slices.Concat(cases, recipes) {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		text := regexp.MustCompile(`(?m)^#.*\n`).ReplaceAllString(string(data), "")
		fixes += assertEachFixMends(t, mainOnly(text), config.Steps(50_000))
		const damagesPerFile = 20
		for range damagesPerFile {
			fixes += assertEachFixMends(t, mainOnly(damage(text, random)))
		}
	}
	assert.Greater(t, fixes, 200, "too few fixes were tried")
}
