//go:build unix

package regimen_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

// These tests use the repository as its users get it: through pre-commit, and as a Go module. Neither needs a network.

// shell runs a script in a folder, and returns all that it prints.
func shell(dir, script string) (string, error) {
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	out, err := command.CombinedOutput()
	return string(out), err
}

func mustRun(t *testing.T, dir, script string) string {
	t.Helper()
	out, err := shell(dir, script)
	require.NoError(t, err, out)
	return strings.TrimSpace(out)
}

// sources returns the files of the main module, with the changes that are not yet committed.
func sources(t *testing.T) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	list := mustRun(t, ".", "git ls-files --cached --others --exclude-standard -- . ':!examples/plugin' ':!*testdata/*'")
	for name := range strings.SplitSeq(list, "\n") {
		data, err := os.ReadFile(name)
		if !errors.Is(err, fs.ErrNotExist) {
			require.NoError(t, err)
			files[name] = &fstest.MapFile{Data: data}
		}
	}
	return files
}

func folderOf(t *testing.T, files fs.FS) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	return dir
}

func TestTheHookWithPreCommit(t *testing.T) {
	preCommit := testenv.Tool(t, "pre-commit")
	hooks := folderOf(t, sources(t))
	t.Setenv("PRE_COMMIT_HOME", t.TempDir())
	t.Setenv("GOMODCACHE", mustRun(t, ".", "go env GOMODCACHE")) // Otherwise pre-commit starts an empty one.
	t.Setenv("GOPROXY", "off")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	const start = "git init -q; git config user.name test; git config user.email test@example.com; git add .; git commit -qm start"
	revision := mustRun(t, hooks, start+"; git rev-parse HEAD")
	settings := "repos: [{repo: '" + hooks + "', rev: '" + revision + "', hooks: [{id: regimen-lint}]}]"
	project := folderOf(t, fstest.MapFS{
		".pre-commit-config.yaml": {Data: []byte(settings)},
		".gitignore":              {Data: []byte("outputs/")},
		"base.toml":               {Data: []byte("steps = 10\n")},
		"run.toml":                {Data: []byte(`"@extends" = "base.toml"`)},
		"outputs/old.toml":        {Data: []byte(`"@extends" = "gone.toml"`)},
	})
	mustRun(t, project, start+"; '"+preCommit+"' install")

	out := mustRun(t, project, "echo 'seed = 1' >>base.toml; git commit -am change")
	assert.Regexp(t, `regimen lint\.+Passed`, out, "the broken config in outputs is ignored")

	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	_, example, _ := strings.Cut(string(readme), "```toml run.toml\n")
	example, _, _ = strings.Cut(example, "```")
	_, schedule, _ := strings.Cut(example, "[optimizer.learn_rate]")
	schedule = strings.Replace(schedule, `"${calc: steps(run, tokens=1e9)}"`, "1000", 1)
	for name, text := range map[string]string{
		"readme.toml":   example,
		"keyed.toml":    "training.steps = 20_000\n[lr]" + schedule,
		".regimen.toml": `steps = ["training.steps"]`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o600))
	}
	out = mustRun(t, project, "git add .; git commit -m mistakes")
	assert.Contains(t, out, "readme.toml:11:1: warning[ends-early]", "a hook that passes still shows its warnings")
	assert.Contains(t, out, "keyed.toml:6:1: warning[ends-early]", "the project file tells the length")

	out, err = shell(project, "git rm base.toml; git commit -m delete")
	require.Error(t, err, out)
	assert.Contains(t, out, "run.toml:1:1: error[")
}

// moduleProxy returns a folder that serves the main module to the go command, as its only version.
func moduleProxy(t *testing.T) string {
	t.Helper()
	const version = "v1.0.0"
	files := sources(t)
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, file := range files {
		entry, err := writer.Create(strings.TrimSuffix(module, "/") + "@" + version + "/" + name)
		require.NoError(t, err)
		_, err = entry.Write(file.Data)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return folderOf(t, fstest.MapFS{
		module + "@v/list":                 {Data: []byte(version)},
		module + "@v/" + version + ".info": {Data: []byte(`{"Version": "` + version + `"}`)},
		module + "@v/" + version + ".mod":  files["go.mod"],
		module + "@v/" + version + ".zip":  {Data: archive.Bytes()},
	})
}

// publish serves regimen v1.0.0 to the go command, and returns the path of the binary that `go install` makes of it.
func publish(t *testing.T) string {
	t.Helper()
	// The made-up version must stay out of the real module cache, which only serves the dependencies.
	dependencies := mustRun(t, ".", "go env GOMODCACHE") + "/cache/download"
	t.Setenv("GOPROXY", "file://"+moduleProxy(t)+",file://"+dependencies)
	t.Setenv("GOMODCACHE", t.TempDir())
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOFLAGS", "-modcacherw -trimpath -buildvcs=false")
	bin := t.TempDir()
	t.Setenv("GOBIN", bin)
	mustRun(t, bin, "go install "+module+"cmd/regimen@v1.0.0")
	return filepath.Join(bin, "regimen")
}

func TestACopyOfThePluginBuildsAsItsReadmeSays(t *testing.T) {
	testenv.SkipOutsideCI(t)
	plugin := folderOf(t, os.DirFS("examples/plugin"))
	readme, err := os.ReadFile(filepath.Join(plugin, "README.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(readme), -1)
	require.Len(t, blocks, 2)
	t.Setenv("PATH", filepath.Dir(publish(t))+":"+os.Getenv("PATH"))
	assert.Equal(t, "regimen version v1.0.0", mustRun(t, plugin, "regimen --version"))

	mustRun(t, plugin, blocks[0][1])
	assert.Regexp(t, `^acme-regimen version v1.0.0\nPlugins:\n  example.com/acme \(devel\) => /`, mustRun(t, plugin, "./acme-regimen --version"))

	// A binary with plugins, and one with a main of its own, pass their regimen on.
	mustRun(t, plugin, "./acme-regimen build --with example.com/acme=. --output second")
	assert.Contains(t, mustRun(t, plugin, "./second --version"), "second version v1.0.0\n")
	mustRun(t, plugin, blocks[1][1]+"go build -o by-hand ./cmd/acme-regimen")
	assert.Equal(t, "by-hand version v1.0.0\nPlugins:\n  example.com/acme (devel)", mustRun(t, plugin, "./by-hand --version"))

	out, err := shell(plugin, "go mod edit -require "+strings.TrimSuffix(module, "/")+"@v1.1.0; ./by-hand build --with example.com/acme=. --output third")
	require.Error(t, err)
	assert.Contains(t, out, "example.com/acme needs regimen v1.1.0, but this binary is v1.0.0")
}

func TestAPluginStartsAsTheManualSays(t *testing.T) {
	testenv.SkipOutsideCI(t)
	page, err := os.ReadFile("docs/development/plugins.md")
	require.NoError(t, err)
	starts := regexp.MustCompile("(?s)```sh\n(go mod init.*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, starts, 2)
	code := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(string(page), 2)
	require.Len(t, code, 2)
	checkout := sources(t)
	publish(t)
	for _, start := range starts {
		dir := folderOf(t, fstest.MapFS{"acme": {Mode: fs.ModeDir}})
		require.NoError(t, os.CopyFS(filepath.Join(dir, "regimen"), checkout))
		plugin := filepath.Join(dir, "acme")
		mustRun(t, plugin, start[1])
		require.NoError(t, os.WriteFile(filepath.Join(plugin, "alternate.go"), []byte(code[0][1]+code[1][1]), 0o600))
		mustRun(t, plugin, "go mod tidy; go build .")
	}
}
