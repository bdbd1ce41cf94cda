package lsp_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/testenv"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/internal/workspace/project"
)

const repository = "../../.."

// textsIn returns the text of each TOML file in a folder, by its path from there. It leaves out those that are not text.
func textsIn(t testing.TB, folder string) map[string]string {
	texts := map[string]string{}
	fsys := os.DirFS(folder)
	require.NoError(t, fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".toml" {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		if text, _, notText := textfile.Decode(data); notText == nil {
			texts[name] = text
		}
		return err
	}))
	return texts
}

// startIn returns the client of a server for a folder of the repository. It counts characters, as lint does.
func startIn(t testing.TB, folder string) *client {
	absolute, err := filepath.Abs(folder)
	require.NoError(t, err)
	c := connect(t, defaultOptions())
	general := object{"positionEncodings": []string{"utf-32"}}
	c.initialize(absolute, object{"general": general, "textDocument": takesFixes["textDocument"]})
	return c
}

// linted returns what lint of the working directory shows in each file that it checks or faults.
func linted() map[string][]string {
	result := workspace.Lint([]string{"."}, workspace.Options{
		Options: engine.Options{Set: catalog.Default, LookupEnv: os.LookupEnv}, Projects: &project.Finder{}, Overlays: true,
	})
	byFile := map[string][]string{}
	for _, name := range result.Checked {
		byFile[filepath.ToSlash(name)] = nil
	}
	for _, d := range result.Diagnostics {
		name := filepath.ToSlash(d.At.File)
		byFile[name] = append(byFile[name], fmt.Sprintf("%d:%d %s %s %s", d.At.Line, d.At.Column, d.Severity(), d.Code, d.TextWithHint()))
	}
	return byFile
}

func asLintShows(p published) (lines []string) {
	for _, d := range p.Diagnostics {
		severity := map[int]string{1: "error", 2: "warning"}[d.Severity]
		start := d.Range.Start
		lines = append(lines, fmt.Sprintf("%d:%d %s %s %s", start.Line+1, start.Character+1, severity, d.Code, d.Message))
	}
	return lines
}

// lintedTexts makes a folder of the repository the working directory. It returns
// the texts of the files that lint checks or faults there, and what lint shows in each.
func lintedTexts(t *testing.T, folder string) (texts map[string]string, want map[string][]string) {
	t.Chdir(filepath.Join(repository, folder))
	texts, want = textsIn(t, "."), linted()
	maps.DeleteFunc(texts, func(name, _ string) bool {
		_, isLinted := want[name]
		return !isLinted
	})
	require.Greater(t, len(texts), 20)
	return texts, want
}

// All that extend the open file are then known only from the disk.
func TestAFileThatIsOpenAloneGetsTheDiagnosticsOfLint(t *testing.T) {
	texts, want := lintedTexts(t, "examples")
	c := startIn(t, ".")
	for name, text := range texts {
		c.open(name, text)
		assert.ElementsMatch(t, want[name], asLintShows(c.diagnostics(name)), name)
		c.close(name)
	}
}

func TestFilesThatAreOpenTogetherGetTheDiagnosticsOfLint(t *testing.T) {
	texts, want := lintedTexts(t, "testdata/lint")
	c := startIn(t, ".")
	for name, text := range texts {
		c.open(name, text)
	}
	for name := range texts {
		assert.ElementsMatch(t, want[name], asLintShows(c.diagnostics(name)), name)
	}
}

// positionRequests are the methods that ask about one position.
var positionRequests = []string{"completion", "hover", "definition", "references"}

// positionsIn returns every position of a text, in characters.
func positionsIn(text string) (positions []position) {
	for number, line := range strings.Split(text, "\n") {
		for column := range utf8.RuneCountInString(line) + 1 {
			positions = append(positions, position{number, column})
		}
	}
	return positions
}

// askAll makes every request about a document, at each of some positions, and requires that all succeed without a panic.
func (c *client) askAll(name string, positions []position) {
	document := c.document(name)
	whole := span{End: position{Line: 1 << 30}}
	var ids []int
	for _, method := range []string{"codeAction", "inlayHint"} {
		ids = append(ids, c.ask("textDocument/"+method, object{"textDocument": document, "range": whole}))
	}
	collect := func() {
		for _, id := range ids {
			require.Nil(c.t, c.replyTo(id).Error)
		}
		ids = nil
	}
	for _, at := range positions {
		params := object{"textDocument": document, "position": at, "context": object{"includeDeclaration": true}}
		for _, method := range positionRequests {
			ids = append(ids, c.ask("textDocument/"+method, params))
		}
		collect()
	}
	collect()
	for _, m := range c.unread {
		require.NotContains(c.t, string(m.Params), "panicked")
	}
	c.unread = nil
}

// Package editor tries more positions in each prefix. Through the protocol that would take too long.
func TestEveryPrefix(t *testing.T) {
	folder := filepath.Join(repository, "examples")
	for name, text := range textsIn(t, folder) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(1, uint64(len(text))))
			c := startIn(t, folder)
			c.open(name, "")
			for end := range text + " " {
				if !testenv.IsExhaustive() && random.IntN(80) != 0 {
					continue
				}
				c.replace(name, text[:end])
				all := positionsIn(text[:end])
				c.askAll(name, []position{all[len(all)-1], all[random.IntN(len(all))], all[random.IntN(len(all))]})
			}
		})
	}
}

func FuzzTexts(f *testing.F) {
	for _, text := range textsIn(f, filepath.Join(repository, "examples/experiments")) {
		f.Add(text, uint8(3), uint8(12))
	}
	f.Add("\ufeffa = '😀${calc: b +'\r\n[b\r'@sch", uint8(0), uint8(7))
	f.Fuzz(func(t *testing.T, text string, line, column uint8) {
		if strings.Contains(text, "dev") {
			t.Skip("the fuzzer is to stay away from the devices of this machine")
		}
		c := start(t, map[string]string{"base.toml": clean, "heir.toml": "t.'@extends' = 'run.toml'"}, takesFixes)
		c.open("run.toml", text)
		c.diagnostics("run.toml") // It has an heir, and so is a config.
		c.askAll("run.toml", []position{{int(line), int(column)}, {Line: 1 << 30}})
	})
}
