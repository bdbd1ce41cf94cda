package manifest_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
)

// folder is the text of each file, by name.
type folder map[string]string

func (f folder) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

func openShards(t *testing.T, fsys fs.FS, names ...string) samplers.Dataset {
	t.Helper()
	return openInOrder(t, "natural", fsys, names...)
}

func openInOrder(t *testing.T, order string, fsys fs.FS, names ...string) samplers.Dataset {
	t.Helper()
	params := manifest.V2Params{Order: order}
	for _, name := range names {
		params.Paths = append(params.Paths, registry.NewPath(fsys, name))
	}
	dataset, err := manifest.V2.New(params)
	require.NoError(t, err)
	return dataset
}

func firstSizes(t *testing.T, dataset samplers.Dataset) (first []float64) {
	t.Helper()
	sizes, err := dataset.Sizes(t.Context())
	require.NoError(t, err)
	for sample := range sizes.Len() {
		first = append(first, sizes.Size(sample, 0))
	}
	return first
}

func TestPatternsGiveFilesInNaturalOrder(t *testing.T) {
	files := folder{
		"p-1": "1", "p-02": "2", "p-2": "3", "p-3": "", "p-10": "4", "p-99999999999999999999": "5", ".p-1": "99",
		"d9/x": "6", "d9/deep/x": "7", "d9-b/x": "8", "d10/x": "9", "d11": "10",
		"run[1]/a": "11", "run1/a": "12", "q[1]": "13", "q1": "14", "open[/a": "15",
		"{p,q}1": "16", "deep/run[1]/a": "17", "deep/run1/a": "18", ".git/x": "99", "d9/.old/x": "99",
	}
	onDisk := filepath.Join(t.TempDir(), "top[ab]*")
	require.NoError(t, os.CopyFS(onDisk, files.fs()))
	for _, test := range []struct {
		paths []string
		want  []float64
	}{
		{[]string{"*p-*"}, []float64{1, 2, 3, 4, 5}},
		{[]string{"p-10", "p-?"}, []float64{4, 1, 3}},
		{[]string{"p-[!1]"}, []float64{3}},
		{[]string{".p*"}, []float64{99}},
		{[]string{"d*/x"}, []float64{6, 8, 9}},
		{[]string{"**/x"}, []float64{7, 6, 8, 9}},
		{[]string{"d9/**"}, []float64{7, 6}},
		{[]string{"run[1]/*", "open[/*"}, []float64{11, 15}},
		{[]string{"q[1]"}, []float64{13}},
		{[]string{"de*/run[1]/*"}, []float64{17}},
		{[]string{"{p,q}?"}, []float64{16}},
		{[]string{"[!p]*/x"}, []float64{6, 8, 9}},
	} {
		assert.Equal(t, test.want, firstSizes(t, openShards(t, files.fs(), test.paths...)), "%q in an fs.FS", test.paths)
		var full []string
		for _, path := range test.paths {
			full = append(full, filepath.Join(onDisk, path))
		}
		assert.Equal(t, test.want, firstSizes(t, openShards(t, nil, full...)), "%q on disk", test.paths)
	}
}

func TestTheOrderIsNeededOnlyWhereItMatters(t *testing.T) {
	files := folder{"p-2": "1", "p-10": "2", "q-02": "3", "q-10": "4", "d/x": "5", "d-b/x": "6"}.fs()
	for _, pattern := range []string{"p-*", "d*/x"} {
		_, err := openInOrder(t, "", files, pattern).Sizes(t.Context())
		assert.ErrorContains(t, err, `set order to "natural" or "bytes" (--order`, pattern)
	}
	assert.Equal(t, []float64{3, 4, 2, 1}, firstSizes(t, openInOrder(t, "", files, "q-*", "p-10", "p-2")))
	assert.Equal(t, []float64{1, 2, 5, 6}, firstSizes(t, openInOrder(t, "natural", files, "p-*", "d*/x")))
	assert.Equal(t, []float64{2, 1, 6, 5}, firstSizes(t, openInOrder(t, "bytes", files, "p-*", "d*/x")))
}

func TestAShardThatAPatternAsksForMustExist(t *testing.T) {
	for _, test := range []struct{ files, pattern, missing string }{
		{"t-00-of-03 t-01-of-03 t-02-of-03", "t-*", ""},
		{"t-01-of-03 t-02-of-03 t-03-of-03", "t-*", ""},
		{"t-00-of-03 t-02-of-03", "t-*", "01 (t-01-of-03)"},
		{"t-00-of-03 t-01-of-03", "t-*", "02"},
		{"t-01-of-03 t-02-of-03", "t-*", "00 or 03"},
		{"t-01-of-03 t-03-of-03", "t-*", "02"},
		{"t-00-of-03 t-02-of-03", "t-0[02]-*", ""},
		{"t-00-of-03 t-02-of-03", "t-00-of-03", ""},
		{"t-00-of-03 t-01-of-03 t-02-of-03", "t-0[1-9]-*", ""},
		{"t-0-of-2-9f3a.txt t-1-of-2-07bc.txt", "*.txt", ""},
		{"t-0-of-3-9f3a.txt t-2-of-3-07bc.txt", "*.txt", "1"},
		{"en/0_of_2 en/1_of_2 de/0_of_2", "**", "1 (de/1_of_2)"},
		{"run[1]/0-of-2/x", "run[1]/*/x", "1"},
		{"rules-1984-of-2", "r*", ""},
	} {
		files := folder{}
		for name := range strings.FieldsSeq(test.files) {
			files[name] = "1"
		}
		_, err := openShards(t, files.fs(), test.pattern).Sizes(t.Context())
		if test.missing == "" {
			assert.NoError(t, err, test)
		} else {
			assert.ErrorContains(t, err, "number "+test.missing, test)
		}
	}
}

func TestOnlyASingleWildcardFollowsALinkToAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	files := folder{"data/a/x": "1", "store/b/x": "2", "store/y": "3", "store/b/c/x": "4"}
	require.NoError(t, os.CopyFS(".", files.fs()))
	require.NoError(t, os.Symlink("../store/b", "data/b"))
	for pattern, want := range map[string][]float64{
		"data/*/x": {1, 2}, "data/**/x": {1}, "data/*/**/x": {1, 4, 2}, "data/*/../y": {3},
	} {
		assert.Equal(t, want, firstSizes(t, openShards(t, nil, pattern)), pattern)
	}
}

func TestFaultsOfShardsNameTheFile(t *testing.T) {
	files := folder{
		"a1": "1\n", "a2": "2\nx\n", "pairs": "u1 3,4\n", "empty1": "", "empty2": "", "sub/x": "1",
		"s.csv": "id,seconds\na,1\n", "f.jsonl": "\n{\"frames\":1}\n",
	}
	for want, paths := range map[string][]string{
		`a2:2: "x" is not a number`:                {"a*"},
		"b*: no such file, and it matches no file": {"a1", "b*"},
		"open b: file does not exist":              {"a2", "b"},
		"a[: syntax error in pattern":              {"a["},
		"a1 comes twice":                           {"a*", "a1"},
		"sub is a folder":                          {"su?"},
		"empty1 to empty2: ":                       {"empty*"},
		"pairs:1: the number of sizes of a sample is 2 here, but 1 in a1":      {"empty1", "a1", "pairs"},
		`f.jsonl:2: the sizes are in "frames" here, but in "seconds" in s.csv`: {"a1", "s.csv", "f.jsonl"},
	} {
		_, err := openShards(t, files.fs(), paths...).Sizes(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestOneFileByTwoNamesIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.CopyFS(".", folder{"a": "1", "copy": "1", "sub/b": "2"}.fs()))
	require.NoError(t, os.Symlink("a", "soft"))
	require.NoError(t, os.Link("a", "hard"))
	absolute, err := filepath.Abs("a")
	require.NoError(t, err)
	for _, other := range []string{"./a", "sub/../a", "soft", "har?", absolute} {
		_, err := openShards(t, nil, "a", other).Sizes(t.Context())
		assert.ErrorContains(t, err, "comes twice, the first time as a", other)
	}
	assert.Equal(t, []float64{1, 1}, firstSizes(t, openShards(t, nil, "a", "copy")))
}

func TestManyShardsGiveOneProgress(t *testing.T) {
	files := folder{}
	var bytes int64
	for i := range 200 {
		text := fmt.Sprintf("u%d 7\n", 1000+i)
		files[fmt.Sprint("p", i)] = text
		bytes += int64(len(text))
	}
	var latest int64
	ctx := records.WithProgress(t.Context(), func(read, total int64) {
		require.GreaterOrEqual(t, read, latest)
		require.Equal(t, bytes, total)
		latest = read
	})
	_, err := openShards(t, files.fs(), "p*").Sizes(ctx)
	require.NoError(t, err)
	assert.Equal(t, bytes, latest)
}

func TestACursorNoticesOtherShards(t *testing.T) {
	files := folder{"a": "1\n2\n", "b": "3\n", "c": "4\n", "whole": "1\n2\n3\n"}.fs()
	order := ""
	cursorOn := func(names ...string) *samplers.Cursor {
		params := samplers.SortagradV1.Defaults()
		params.BatchSize = 1
		sampler, err := samplers.SortagradV1.New(params)
		require.NoError(t, err)
		prepared, err := samplers.Prepare(t.Context(), sampler, openInOrder(t, order, files, names...))
		require.NoError(t, err)
		cursor, err := prepared.Cursor(samplers.Position{WorldSize: 1})
		require.NoError(t, err)
		return cursor
	}
	state, err := cursorOn("a", "b").SaveState()
	require.NoError(t, err)
	for _, names := range [][]string{{"b", "a"}, {"a", "c"}, {"?"}} {
		_, err := cursorOn(names...).PrepareRestore(state)
		assert.ErrorContains(t, err, "other data", names)
	}
	_, err = cursorOn("whole").PrepareRestore(state)
	assert.NoError(t, err, "the same samples may be split into other files")
	order = "bytes"
	_, err = cursorOn("[ab]").PrepareRestore(state)
	assert.NoError(t, err, "a setting that the state was saved without is no change")
}
