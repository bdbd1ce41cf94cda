package editor_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/editor"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/schedules"
	_ "github.com/regimen/regimen/sweeps"
)

type files map[string]string

// workspace is a folder on disk, and the last snapshot of it.
type fixture struct {
	*editor.Snapshot
	t      *testing.T
	folder string
	// checks counts how often the component "@probes" = "probe.v1" has been checked.
	checks  atomic.Int64
	options editor.Options
}

func newWorkspace(t *testing.T, onDisk files) *fixture {
	w := &fixture{t: t, folder: t.TempDir()}
	for name, text := range onDisk {
		w.write(name, text)
	}
	set := registry.Default().Clone()
	probe := func(struct{}) (int64, error) { return w.checks.Add(1), nil }
	registry.Register(registry.New[int64]("probes", "Probes."), "probe.v1", "Counts.", probe, registry.Into(set), registry.Pure())
	w.options.Configs = workspace.Options{Options: engine.Options{Set: (*catalog.Set)(set), LookupEnv: os.LookupEnv}, Overlays: true}
	w.Snapshot = editor.New(w.options).WithFolders([]string{w.folder})
	return w
}

func (w *fixture) write(name, text string) {
	path := filepath.Join(w.folder, name)
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(w.t, os.WriteFile(path, []byte(text), 0o666))
}

func (w *fixture) id(name string) string  { return editor.ID(filepath.Join(w.folder, name)) }
func (w *fixture) open(name, text string) { w.Snapshot = w.Open(w.id(name), text) }
func (w *fixture) edit(name, text string) { w.Snapshot = w.Edit(w.id(name), text) }

func (w *fixture) findings(name string) []*diag.Diagnostic {
	return w.Findings(w.t.Context(), w.id(name))
}

// codes returns the codes of the findings in a file, with spaces between them.
func (w *fixture) codes(name string) string { return codesOf(w.findings(name)) }

func codesOf(findings []*diag.Diagnostic) string {
	var codes []string
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	return strings.Join(codes, " ")
}

const (
	lacksRate = "lr.'@schedules' = 'constant.v1'\n"
	extends   = "'@extends' = 'base.toml'\n"
	probe     = "probe.'@probes' = 'probe.v1'\n"
	sweep     = extends + "lr.rate = 1\n[sweep]\n'@sweeps' = 'grid.v1'\naxes = { 'lr.rate' = [1, 2, 3, 4, 5] }\n"
)

func TestABaseIsFaultedOnlyForWhatNoHeirSupplies(t *testing.T) {
	for name, test := range map[string]struct {
		onDisk files
		want   string
	}{
		"no heir":                     {files{}, "missing-parameter"},
		"an heir":                     {files{"run.toml": extends + "lr.rate = 1"}, ""},
		"a forgetful heir":            {files{"a.toml": extends + "lr.rate = 1", "b.toml": extends}, "missing-parameter"},
		"at a remove":                 {files{"mid.toml": extends, "runs/a.toml": "'@extends' = ['../mid.toml']\nlr.rate = 1"}, ""},
		"at a nested table":           {files{"run.toml": "[[stage]]\n" + extends + "lr.rate = 1"}, ""},
		"through only":                {files{"run.toml": "'@extends' = { only = 'base.toml' }\nlr.rate = 1"}, ""},
		"an heir with a syntax error": {files{"run.toml": extends + "x = = 1\nlr.rate = 1"}, ""},
		"a sweep":                     {files{"sweep.toml": sweep}, ""},
		"an ignored heir":             {files{".gitignore": "out", "out/run.toml": "'@extends' = '../base.toml'\nlr.rate = 1"}, "missing-parameter"},
		"an excluded heir":            {files{".regimen.toml": "exclude = ['run.toml']", "run.toml": extends + "lr.rate = 1"}, "missing-parameter"},
		"another file's kin":          {files{"sub/run.toml": extends + "lr.rate = 1"}, "missing-parameter"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, test.onDisk)
			w.open("base.toml", lacksRate)
			assert.Equal(t, test.want, w.codes("base.toml"))
		})
	}
}

func TestAnOpenHeirCountsAsItIsNow(t *testing.T) {
	w := newWorkspace(t, files{"run.toml": extends + "lr.rate = 1"})
	w.open("base.toml", lacksRate)
	w.open("run.toml", "")
	before := w.Snapshot
	assert.Equal(t, "missing-parameter", w.codes("base.toml"))
	w.edit("run.toml", extends+"lr.rate = 2")
	assert.Empty(t, w.codes("base.toml"))
	assert.Equal(t, "missing-parameter", codesOf(before.Findings(t.Context(), w.id("base.toml"))), "a snapshot never changes")

	w.edit("run.toml", "")
	w.Snapshot = w.Close(w.id("run.toml"))
	assert.Empty(t, w.codes("base.toml"))
}

func TestTheDiskIsNotSearchedOnAKeystroke(t *testing.T) {
	w := newWorkspace(t, nil)
	w.open("base.toml", lacksRate)
	assert.Equal(t, "missing-parameter", w.codes("base.toml"))
	w.write("run.toml", extends+"lr.rate = 1")
	w.edit("base.toml", lacksRate+"\n")
	assert.Equal(t, "missing-parameter", w.codes("base.toml"))
	w.Snapshot = w.Reread()
	assert.Empty(t, w.codes("base.toml"))
}

func TestHeirsWithoutAFolder(t *testing.T) {
	const heir = "[lr]\n'@extends' = '%s'\nrate = 1"
	for name, onDisk := range map[string]files{
		"one folder up":   {"a/b/base.toml": fmt.Sprintf(heir, "lr/part.toml")},
		"in the project":  {".regimen.toml": "", "runs/x.toml": fmt.Sprintf(heir, "../a/b/lr/part.toml")},
		"in the checkout": {".git/HEAD": "", "runs/x.toml": fmt.Sprintf(heir, "../a/b/lr/part.toml")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, onDisk)
			w.write("a/b/lr/part.toml", "")
			w.Snapshot = w.WithFolders(nil)
			w.open("a/b/lr/part.toml", "'@schedules' = 'constant.v1'")
			assert.Empty(t, w.codes("a/b/lr/part.toml"))
		})
	}
}

func TestAPartThatNothingExtends(t *testing.T) {
	w := newWorkspace(t, nil)
	w.open("lr/part.toml", "'@schedules' = 'constant.v1'\nrate = '${peak}'")
	assert.Equal(t, "dangling-reference", w.codes("lr/part.toml"))
	w.edit("lr/part.toml", "# regimen:partial\n'@schedules' = 'constant.v1'\nrate = '${peak}'")
	assert.Empty(t, w.codes("lr/part.toml"))
}

func TestAPartIsCheckedAsThatChoice(t *testing.T) {
	w := newWorkspace(t, files{"train.toml": "peak = 1\n'@groups' = { lr = 'other', exp = [] }", "lr/other.toml": "'@schedules' = 'constant.v1'\nrate = 1"})
	for name, texts := range map[string][2]string{
		"lr/part.toml": {"'@schedules' = 'constant.v1'\nrate = '${peak}'", "\nraet = 1"},
		"exp/one.toml": {"'@root' = true\nlr.rate = 2", "\nlr.raet = 1"},
	} {
		w.write(name, texts[0])
		w.Snapshot = w.Reread()
		w.open(name, texts[0])
		assert.Empty(t, w.codes(name))
		w.edit(name, texts[0]+texts[1])
		assert.Equal(t, "unknown-parameter", w.codes(name))
	}
}

func TestACycleOfBases(t *testing.T) {
	w := newWorkspace(t, files{"run.toml": extends})
	w.open("base.toml", "'@extends' = 'run.toml'")
	assert.Equal(t, "cycle", w.codes("base.toml"))
}

func TestWhatIsAConfig(t *testing.T) {
	w := newWorkspace(t, files{
		".regimen.toml": "[[plain]]\nfiles = 'plain.toml'\nschema = 'schema.json'",
		"schema.json":   "{}",
		"run.toml":      extends,
	})
	for text, want := range map[string]bool{
		"":                                    false,
		"[project]\nname = 'x'":               false,
		"[project\nauthors = ['a@b.org']":     false,
		"[env]\nPATH = '${PATH}:${HOME}/bin'": false,
		"PATH = '${PATH}:bin'":                false,
		"# a = '${calc: 1}'\nb = 1 # see regimen:": false,
		lacksRate:                           true,
		"[lr\n'@schedules' = 'constant.v1'": true,
		"a = '${calc: 1 +}'":                true,
		"a = ['${required: why}']":          true,
		"b = = 1\na = '${calc: 1}'":         true,
		"# regimen:partial":                 true,
		"a.b = 1\nc = 'run-${a.b}'":         true,
		"[t]\na = 1\nb = '${.a}'":           true,
	} {
		w.open("file.toml", text)
		assert.Equal(t, want, w.IsOurs(w.id("file.toml")), text)
	}
	for _, name := range []string{"base.toml", "plain.toml"} {
		w.open(name, "a = ")
		assert.Equal(t, "syntax", w.codes(name), name)
	}
}

const (
	declarations = "[tools.'saw.v1']\nparams.teeth = { type = 'int' }"
	usesSaw      = "saw = { '@tools' = 'saw.v1', teeth = 3 }"
)

func TestDeclarations(t *testing.T) {
	for name, onDisk := range map[string]files{
		"of the project":      {".regimen.toml": "components = ['tools.toml']"},
		"outside the project": {"runs/.regimen.toml": "components = ['../tools.toml']"},
		"of the command line": nil,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, onDisk)
			w.write("tools.toml", declarations)
			if onDisk == nil {
				w.options.Components = []string{w.id("tools.toml")}
				w.Snapshot = editor.New(w.options)
			}
			w.open("runs/a.toml", usesSaw)
			w.open("tools.toml", declarations)
			assert.Empty(t, w.codes("runs/a.toml"))

			w.edit("tools.toml", strings.Replace(declarations, "int", "string", 1))
			assert.Equal(t, "wrong-type", w.codes("runs/a.toml"))
			assert.Empty(t, w.codes("tools.toml"))

			w.edit("tools.toml", strings.Replace(declarations, "int", "nothing", 1))
			assert.Equal(t, "bad-declaration", w.codes("tools.toml"))
			assert.Empty(t, w.codes("runs/a.toml"), "under faulty declarations its problems could be false")
		})
	}
}

func TestTheProjectFile(t *testing.T) {
	w := newWorkspace(t, files{".regimen.toml": "allow_all = true"})
	w.open("pyproject.toml", "[project]")
	assert.Empty(t, w.FindingsElsewhere(t.Context()))
	w.open("run.toml", usesSaw)
	assert.Equal(t, "unknown-parameter", codesOf(w.FindingsElsewhere(t.Context())[w.id(".regimen.toml")]))

	w.open(".regimen.toml", "allow_unknown = 1")
	assert.Equal(t, "wrong-type", w.codes(".regimen.toml"))
	assert.Empty(t, w.FindingsElsewhere(t.Context()))
	w.edit(".regimen.toml", "")
	assert.Equal(t, "unknown-registry", w.codes("run.toml"))
	w.edit(".regimen.toml", "allow_unknown = true")
	assert.Empty(t, w.codes("run.toml"))
}

func TestAnOverlay(t *testing.T) {
	w := newWorkspace(t, files{
		".regimen.toml":  "[[plain]]\nfiles = 'configs/*.toml'\noverlay = 'overlay.toml'",
		"configs/a.toml": "peak = 0.1\nname = 'a'",
	})
	w.open("overlay.toml", lacksRate+"lr.rate = '${peak}'")
	assert.Empty(t, w.codes("overlay.toml"))
	w.edit("overlay.toml", lacksRate+"lr.rate = '${peek}'")
	assert.Equal(t, "dangling-reference", w.codes("overlay.toml"))

	w.open("configs/a.toml", "peak = 0.1\nname = 'a'")
	assert.Empty(t, w.codes("configs/a.toml"))
	w.edit("overlay.toml", lacksRate+"lr.rate = '${name}'")
	assert.Equal(t, "wrong-type", w.codes("configs/a.toml"))
}

func TestTheWorkOfAKeystrokeIsBounded(t *testing.T) {
	checksFor := func(w *fixture, name string) int64 {
		w.checks.Store(0)
		w.findings(name)
		return w.checks.Load()
	}
	t.Run("many heirs", func(t *testing.T) {
		w := newWorkspace(t, nil)
		for i := range 40 {
			w.write(fmt.Sprintf("run%d.toml", i), extends)
		}
		w.open("base.toml", probe)
		assert.EqualValues(t, 1+16, checksFor(w, "base.toml"))
	})
	t.Run("a closed sweep", func(t *testing.T) {
		w := newWorkspace(t, files{"sweep.toml": sweep})
		w.open("base.toml", lacksRate+probe)
		assert.Greater(t, checksFor(w, "base.toml"), int64(5))
		w.open("run.toml", extends+"lr.rate = 1")
		assert.EqualValues(t, 1+1, checksFor(w, "base.toml"))
	})
	t.Run("an unrelated file", func(t *testing.T) {
		w := newWorkspace(t, nil)
		w.open("base.toml", probe)
		w.open("run.toml", extends)
		w.open("other.toml", lacksRate)
		assert.EqualValues(t, 1, checksFor(w, "run.toml"))
		w.edit("other.toml", "")
		assert.Zero(t, checksFor(w, "run.toml"))
		w.edit("base.toml", probe+"\n")
		assert.EqualValues(t, 1, checksFor(w, "run.toml"))
	})
}

func TestAnAbandonedSweepIsLintedAnew(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w := newWorkspace(t, files{"base.toml": lacksRate + "quit.'@quitters' = 'quit.v1'\n" + probe})
	quit := func(struct{}) (bool, error) {
		cancel()
		return true, nil
	}
	set := (*registry.Set)(w.options.Configs.Set)
	registry.Register(registry.New[bool]("quitters", "Quitters."), "quit.v1", "Cancels.", quit, registry.Into(set), registry.Pure())

	w.open("sweep.toml", strings.Replace(sweep, "5]", "true]", 1))
	_ = w.Findings(ctx, w.id("sweep.toml"))
	assert.EqualValues(t, 1, w.checks.Load())
	assert.Equal(t, "wrong-type", w.codes("sweep.toml"))
}

func TestASnapshotServesManyGoroutines(t *testing.T) {
	w := newWorkspace(t, files{".regimen.toml": "", "run.toml": extends})
	w.open("base.toml", lacksRate+probe)
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			assert.Equal(t, "missing-parameter", w.codes("base.toml"))
			assert.Empty(t, w.Edit(w.id("base.toml"), "").Findings(t.Context(), w.id("base.toml")))
		})
	}
	readers.Wait()
	assert.EqualValues(t, 2, w.checks.Load())
}

func TestHeirsInTheWorkingDirectory(t *testing.T) {
	const part = "parts/lr/constant.toml"
	w := newWorkspace(t, files{"run.toml": "'@extends' = '" + part + "'\nlr.rate = 1"})
	for workDir, codes := range map[string]string{"": "missing-parameter", w.folder: ""} {
		w.options.WorkDir = workDir
		w.Snapshot = editor.New(w.options)
		w.open(part, lacksRate)
		assert.Equal(t, codes, w.codes(part))
	}
}
