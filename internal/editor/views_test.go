package editor_test

import (
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/editor"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/internal/workspace"
	_ "github.com/regimen/regimen/mixtures"
	_ "github.com/regimen/regimen/samplers/manifest"
)

// views returns each view of a file as the name of its top file and its mount.
func (w *fixture) views(name string) (views []string) {
	for view := range w.Assist(w.id(name)).Views {
		views = append(views, filepath.ToSlash(view.Config.Top.Name)+":"+strings.Join(view.Mount, "."))
	}
	return views
}

func TestViews(t *testing.T) {
	w := newWorkspace(t, files{
		"base.toml":       "[optimizer.lr]\n'@extends' = 'optimizer/lr/small.toml'",
		"run.toml":        "[[stage]]\n[[stage]]\n" + extends,
		"a/.regimen.toml": "[[plain]]\nfiles = 'plain.toml'\noverlay = 'overlay.toml'",
		"a/plain.toml":    "",
		"a/overlay.toml":  lacksRate,
	})
	const part = "'@schedules' = 'constant.v1'"
	w.open("optimizer/lr/small.toml", part)
	w.open("optimizer/lr/large.toml", part)
	w.open("loose/part.toml", part)
	w.open("pyproject.toml", "")

	assert.Equal(t, []string{"optimizer/lr/small.toml:", "base.toml:optimizer.lr", "run.toml:stage.1.optimizer.lr"}, w.views("optimizer/lr/small.toml"))
	assert.Equal(t, []string{"optimizer/lr/large.toml:", "base.toml:optimizer.lr"}, w.views("optimizer/lr/large.toml"))
	assert.Equal(t, []string{"loose/part.toml:"}, w.views("loose/part.toml"))
	assert.Equal(t, []string{"a/plain.toml:"}, w.views("a/overlay.toml"))
	assert.Empty(t, w.views("a/.regimen.toml"))
	assert.Empty(t, w.views("pyproject.toml"))
}

var everyPosition = flag.Bool("every-position", false, "try all positions in the prefixes of the examples")

// A panic fails the test, since nothing here recovers from one.
func TestEveryPrefixAndEveryPosition(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	require.NoError(t, err)
	options := editor.Options{Configs: workspace.Options{Options: engine.Options{Set: catalog.Default, LookupEnv: os.LookupEnv}, Overlays: true}}
	empty := editor.New(options).WithFolders([]string{examples})
	require.NoError(t, filepath.WalkDir(examples, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".toml" {
			t.Run(strings.TrimPrefix(path, examples), func(t *testing.T) {
				t.Parallel()
				text, err := os.ReadFile(path)
				require.NoError(t, err)
				tryPrefixes(t, empty.Open(editor.ID(path), ""), editor.ID(path), string(text))
			})
		}
		return err
	}))
}

// tryPrefixes tries a sample. An exhaustive run has all prefixes of a short file, and in each all
// positions of the last line, which is the one being typed, and a sample of the others.
func tryPrefixes(t *testing.T, snapshot *editor.Snapshot, id, text string) {
	random := rand.New(rand.NewPCG(1, uint64(len(text))))
	isDrawn := func(oneIn int) bool { return *everyPosition || random.IntN(oneIn) == 0 }
	// The work grows with the cube of the length, so a long file gives fewer of its prefixes.
	lengths := len(text) / 1000
	oneIn := max(1, lengths*lengths*lengths)
	if !testenv.IsExhaustive() {
		oneIn = max(oneIn, 40)
	}
	for end := range text + " " {
		if !isDrawn(oneIn) {
			continue
		}
		prefix := text[:end]
		snapshot = snapshot.Edit(id, prefix)
		for _, finding := range snapshot.Findings(t.Context(), id) {
			require.NotErrorIs(t, finding.Err, editor.ErrPanic, prefix)
			require.LessOrEqual(t, int(finding.Span.End), end, prefix)
		}
		file := snapshot.Assist(id)
		file.Hints()
		for offset := range prefix + " " {
			isBeingTyped := offset > strings.LastIndex(prefix, "\n")
			if !isBeingTyped && end < len(text) && !isDrawn(50) {
				continue
			}
			// The protocol wants the text that a completion replaces to touch the cursor, on one line.
			for _, offer := range file.Complete(offset) {
				if !offer.Replace.Touches(int32(offset)) || strings.Contains(file.Source.Slice(offer.Replace), "\n") {
					require.Failf(t, "a completion replaces the wrong text", "%+v at %d in %q", offer, offset, prefix)
				}
			}
			file.Hover(offset)
			file.Definition(offset)
			file.References(offset, true)
		}
	}
}

func TestTheDefinitionOfABaseThatWasNeverSaved(t *testing.T) {
	w := newWorkspace(t, nil)
	w.open("base.toml", "")
	w.open("run.toml", extends)

	places := w.Assist(w.id("run.toml")).Definition(len(extends) - 3)
	require.Len(t, places, 1)
	assert.Equal(t, w.id("base.toml"), places[0].Source.ID())
}
