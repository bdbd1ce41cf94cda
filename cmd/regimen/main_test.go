package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"regimen": main, "renamed": main, "regimen-with-plugin": mainWithPlugin,
		"every-kind": mainWithEveryKind, "acme-1.2": mainWithEveryKind,
	})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("BIN", filepath.SplitList(env.Getenv("PATH"))[0]) // It has the commands of TestMain.
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "frames": frames},
	})
}

// status runs a command, and requires that it exits with the status that is its first argument.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("got %s", got)
	}
}

// frames rewrites a file with one message on each line as the Language Server Protocol frames messages.
func frames(ts *testscript.TestScript, _ bool, args []string) {
	var framed []byte
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		framed = fmt.Appendf(framed, "Content-Length: %d\r\n\r\n%s", len(line), line)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), framed, 0o666))
}

// A lint case is a file, or a folder with a main.toml. A comment "# want error: REGEX" expects
// a diagnostic on its line or, if it stands alone, anywhere in its file. No other may appear.
func TestLintCases(t *testing.T) {
	cases, err := filepath.Glob("../../testdata/lint/*/*")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, name := range cases {
		t.Run(filepath.Base(name), func(t *testing.T) {
			dir, top, root := name, "main.toml", "."
			if strings.HasSuffix(name, ".toml") {
				dir, top, root = filepath.Dir(name), filepath.Base(name), filepath.Base(name)
			}
			diagnostics := lintCase(t, dir, top)
			require.NoError(t, fs.WalkDir(os.DirFS(dir), root, func(file string, entry fs.DirEntry, err error) error {
				if err == nil && !entry.IsDir() {
					diagnostics = takeWanted(t, diagnostics, dir, file)
				}
				return err
			}))
			assert.Empty(t, diagnostics)
		})
	}
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func lintCase(t *testing.T, dir, top string) (diagnostics config.Diagnostics) {
	t.Helper()
	command := exec.Command("regimen", "lint", "--format", "json", top)
	for _, match := range regexp.MustCompile(`(?m)^# args: (.*)`).FindAllStringSubmatch(read(t, dir, top), -1) {
		command.Args = append(command.Args, strings.Fields(match[1])...)
	}
	command.Dir, command.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	out, err := command.Output()
	require.NoError(t, json.Unmarshal(out, &diagnostics))
	assert.Equal(t, diagnostics.HasErrors(), err != nil)
	return diagnostics
}

// takeWanted returns the diagnostics that the comments of a file leave over.
func takeWanted(t *testing.T, diagnostics config.Diagnostics, dir, file string) config.Diagnostics {
	t.Helper()
	want := regexp.MustCompile(`^(.*)# want (error|warning): (.*)`)
	for _, anywhere := range []bool{false, true} {
		for i, line := range strings.Split(read(t, dir, file), "\n") {
			match := want.FindStringSubmatch(line)
			if match == nil || (match[1] == "") != anywhere {
				continue
			}
			found := slices.IndexFunc(diagnostics, func(d config.Diagnostic) bool {
				return filepath.ToSlash(d.File) == file && (anywhere || d.Line == i+1) && string(d.Severity) == match[2] &&
					regexp.MustCompile("(?is)"+match[3]).MatchString(d.Code+" "+d.Message+" "+d.Hint)
			})
			require.GreaterOrEqual(t, found, 0, "%s:%d is not met by:\n%v", file, i+1, diagnostics)
			diagnostics = slices.Delete(diagnostics, found, found+1)
		}
	}
	return diagnostics
}
