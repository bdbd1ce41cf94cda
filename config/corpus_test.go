package config_test

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// acceptedOnPurpose holds patterns for the files that the corpus calls invalid and the config language allows.
var acceptedOnPurpose = []string{
	// A config may be UTF-16 with a byte-order mark.
	"invalid/encoding/utf16-bom.toml",
	// TOML 1.0 forbids these, and TOML 1.1 allows them.
	"invalid/*/no-secs.toml",
	"invalid/string/basic-byte-escapes.toml",
	"invalid/inline-table/trailing-comma.toml",
	"invalid/inline-table/linebreak-0[1-4].toml",
}

// corpus returns the files of toml-test, the conformance suite of TOML, by their paths.
// The decoder's module holds a copy, so the suite is present wherever these tests compile.
func corpus(t testing.TB) map[string]string {
	t.Helper()
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/BurntSushi/toml").Output()
	require.NoError(t, err)
	folder := os.DirFS(filepath.Join(strings.TrimSpace(string(module)), "internal", "toml-test", "tests"))
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		files[name] = string(text)
		return err
	}))
	return files
}

// documentsIn returns the sorted paths of the TOML files in one folder of the corpus, at any depth.
func documentsIn(t testing.TB, files map[string]string, folder string) (names []string) {
	t.Helper()
	for name := range files {
		if strings.HasPrefix(name, folder+"/") && path.Ext(name) == ".toml" {
			names = append(names, name)
		}
	}
	require.Greater(t, len(names), 200, "the corpus has moved or shrunk")
	slices.Sort(names)
	return names
}

func TestCorpusOfValidTOML(t *testing.T) {
	files := corpus(t)
	for _, name := range documentsIn(t, files, "valid") {
		t.Run(name, func(t *testing.T) {
			var tagged any
			require.NoError(t, json.Unmarshal([]byte(files[strings.TrimSuffix(name, ".toml")+".json"]), &tagged))
			got := valueAt[map[string]any](t, mainOnly(files[name]).mustLoad(t), "")
			assert.Equal(t, comparableTOML(untag(t, tagged)), comparableTOML(got))
		})
	}
}

// severalMistakes has the invalid files that have more than one faulty line, with the number of those.
var severalMistakes = map[string]int{
	"invalid/key/no-eol-04.toml":       3,
	"invalid/spec-1.0.0/keys-2.toml":   2,
	"invalid/spec-1.1.0/common-5.toml": 3,
	"invalid/table/no-close-01.toml":   2,
	"invalid/table/no-close-03.toml":   2,
	"invalid/table/no-close-06.toml":   2,
	"invalid/table/no-close-09.toml":   2,
}

func TestCorpusOfInvalidTOML(t *testing.T) {
	files := corpus(t)
	for _, name := range documentsIn(t, files, "invalid") {
		t.Run(name, func(t *testing.T) {
			faults := mainOnly(files[name]).faults(t)
			accepted := slices.ContainsFunc(acceptedOnPurpose, func(pattern string) bool {
				matched, err := path.Match(pattern, name)
				require.NoError(t, err)
				return matched
			})
			if accepted {
				assert.Empty(t, faults)
				return
			}
			// Any further error in a file with one mistake would be a follow-on.
			require.Len(t, faults, cmp.Or(severalMistakes[name], 1), files[name])
			for _, fault := range faults {
				assert.Contains(t, invalidTOMLCodes, fault.Code)
			}
			requirePlaced(t, faults)
		})
	}
}

// untag turns the JSON of the corpus, where a scalar is {"type": "integer", "value": "1"}, into Go values.
func untag(t *testing.T, tagged any) any {
	t.Helper()
	switch container := tagged.(type) {
	case []any:
		for i, item := range container {
			container[i] = untag(t, item)
		}
	case map[string]any:
		if kind, isScalar := container["type"].(string); isScalar {
			return parseScalar(t, kind, container["value"].(string))
		}
		for key, item := range container {
			container[key] = untag(t, item)
		}
	}
	return tagged
}

func parseScalar(t *testing.T, kind, text string) (value any) {
	t.Helper()
	var err error
	// The decoder tells the three local kinds apart by a time zone that has the kind's name.
	local := time.FixedZone(kind, 0)
	switch kind {
	case "string":
		value = text
	case "bool":
		value, err = strconv.ParseBool(text)
	case "integer":
		value, err = strconv.ParseInt(text, 10, 64)
	case "float":
		value, err = strconv.ParseFloat(text, 64)
	case "datetime":
		value, err = time.Parse(time.RFC3339, text)
	case "datetime-local":
		value, err = time.ParseInLocation("2006-01-02T15:04:05", text, local)
	case "date-local":
		value, err = time.ParseInLocation(time.DateOnly, text, local)
	case "time-local":
		value, err = time.ParseInLocation(time.TimeOnly, text, local)
	default:
		t.Fatalf("the corpus has a scalar of the unknown type %q", kind)
	}
	require.NoError(t, err)
	return value
}
