package lsp_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/registry"
)

const (
	clean    = "[lr]\n\"@schedules\" = \"constant.v1\"\nrate = 0.1\n"
	misspelt = "[lr]\n\"@schedules\" = \"constant.v1\"\nrat = 0.1\n"
	heir     = "\"@extends\" = \"base.toml\"\n"
)

func TestDiagnosticsFollowTheText(t *testing.T) {
	c := start(t, map[string]string{"run.toml": clean}, object{})
	c.open("run.toml", misspelt)
	assert.Equal(t, []diagnostic{{
		Range: spanOf(2, 0, 3), Severity: 1, Code: "unknown-parameter", Source: "regimen",
		Message: "lr.rat is not a parameter of \"constant.v1\"\nhint: did you mean rate?",
	}}, c.diagnostics("run.toml").Diagnostics)

	c.change("run.toml", object{"range": spanOf(2, 3, 3), "text": "ee"}, object{"range": spanOf(2, 4, 5), "text": ""})
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
	c.change("run.toml", object{"range": span{position{99, 0}, position{99, 7}}, "text": "# no change of meaning"})
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
	c.notify("textDocument/didSave", object{"textDocument": c.document("run.toml")})
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)

	c.change("run.toml", object{"range": nil, "text": "home = \"${env:REGIMEN_TEST_UNSET}\"\n" + clean})
	warnings := c.diagnostics("run.toml").Diagnostics
	require.Len(t, warnings, 1)
	assert.Equal(t, 2, warnings[0].Severity)

	c.replace("run.toml", "no_config = true")
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
}

func TestOlderDiagnosticsNeverFollowNewer(t *testing.T) {
	c := start(t, nil, takesFixes)
	c.open("run.toml", clean)
	for i := range 300 {
		c.replace("run.toml", []string{misspelt, clean}[i%2])
		if i%50 == 0 {
			c.call("textDocument/codeAction", object{"textDocument": c.document("run.toml")})
		}
	}
	last := 0
	for _, p := range c.shutDown() {
		assert.Greater(t, *p.Version, last)
		last = *p.Version
		assert.Len(t, p.Diagnostics, 1-last%2)
	}
	assert.Equal(t, 301, last)
}

func TestABaseAndItsHeir(t *testing.T) {
	c := start(t, map[string]string{"base.toml": misspelt}, object{})
	c.open("run.toml", heir+"x = \"${lr.rat}\"\n")
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
	inBase := c.diagnostics("base.toml")
	require.Equal(t, []string{"unknown-parameter"}, inBase.codes())
	assert.Contains(t, inBase.Diagnostics[0].Message, "(inherited by run.toml)")

	c.open("base.toml", clean)
	first := c.await(func(m message) bool { return m.Method == publishMethod })
	assert.Equal(t, c.uri("base.toml"), decoded[published](t, first.Params).URI, "the edited file comes first")
	assert.Equal(t, []string{"dangling-reference"}, c.diagnostics("run.toml").codes())

	c.close("base.toml")
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
	assert.Equal(t, []string{"unknown-parameter"}, c.diagnostics("base.toml").codes())

	c.close("run.toml")
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
	assert.Empty(t, c.diagnostics("base.toml").Diagnostics)
}

func TestChangesOnDisk(t *testing.T) {
	watches := object{"workspace": object{"didChangeWatchedFiles": object{"dynamicRegistration": true}}}
	c := start(t, nil, watches)
	registration := c.await(func(m message) bool { return m.Method == "client/registerCapability" })
	assert.Contains(t, string(registration.Params), `"globPattern":"**/*.toml"`) // The client never answers.

	c.open("run.toml", heir)
	assert.Equal(t, []string{"unreadable"}, c.diagnostics("run.toml").codes())
	require.NoError(t, os.WriteFile(filepath.Join(c.folder, "base.toml"), []byte(clean), 0o666))
	c.notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": c.uri("base.toml"), "type": 1}}})
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
}

func TestAddingAndRemovingAFolder(t *testing.T) {
	c := start(t, nil, object{})
	other := folderWith(t, map[string]string{"run.toml": "\"@extends\" = '" + filepath.Join(c.folder, "base.toml") + "'\nlr.rate = 1\n"})
	folders := []object{{"uri": "file://" + filepath.ToSlash(other), "name": "other"}}
	c.open("base.toml", "lr.\"@schedules\" = \"constant.v1\"\n")
	assert.Equal(t, []string{"missing-parameter"}, c.diagnostics("base.toml").codes())
	c.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": folders}})
	assert.Empty(t, c.diagnostics("base.toml").Diagnostics)
	c.notify("workspace/didChangeWorkspaceFolders", object{"event": object{"removed": folders}})
	assert.Equal(t, []string{"missing-parameter"}, c.diagnostics("base.toml").codes())
}

func TestSilenceOnOtherFiles(t *testing.T) {
	c := start(t, nil, takesFixes)
	c.open("pyproject.toml", "[project]\nname = \"trainer\"\npath = \"${HOME}/${project.name}\"\n")
	c.replace("pyproject.toml", "[project\nname = ")
	c.open("Cargo.toml", "")
	c.close("Cargo.toml")
	assert.Empty(t, c.shutDown())
	assert.Empty(t, c.unread, "nor does it ask for what the client has not offered")
}

func TestURIsAreThoseOfTheClient(t *testing.T) {
	folder := folderWith(t, map[string]string{"real é/base.toml": misspelt})
	require.NoError(t, os.Symlink("real é", filepath.Join(folder, "a link")))
	for name, root := range map[string]any{"in a folder": "file://" + folder + "/a%20link", "in no folder": nil} {
		t.Run(name, func(t *testing.T) {
			c := connect(t, defaultOptions())
			c.folder = folder
			c.call("initialize", object{"rootUri": root, "capabilities": takesFixes})
			oddlySpelt := "file://" + folder + "/a%20link/r%75n@1+%c3%a9.toml"
			c.open(oddlySpelt, heir+"[b]\n\"@schedules\" = \"constant.v1\"\nrat = 1\n")
			assert.Equal(t, []string{"unknown-parameter"}, c.diagnostics(oddlySpelt).codes())
			assert.Equal(t, []string{"unknown-parameter"}, c.diagnostics("a link/base.toml").codes())
			assert.Contains(t, c.fixes(oddlySpelt, spanOf(3, 0, 0))[0].Edit.Changes, oddlySpelt)
		})
	}
}

func TestOneFileUnderTwoURIs(t *testing.T) {
	c := start(t, map[string]string{"real/run.toml": clean}, object{})
	require.NoError(t, os.Symlink("real", filepath.Join(c.folder, "link")))
	c.open("real/run.toml", misspelt)
	assert.Len(t, c.diagnostics("real/run.toml").Diagnostics, 1)
	c.open("link/run.toml", clean)
	assert.Empty(t, c.diagnostics("link/run.toml").Diagnostics)
	c.close("link/run.toml")
	assert.Len(t, c.diagnostics("real/run.toml").Diagnostics, 1)
}

func TestABufferThatIsNoFile(t *testing.T) {
	c := start(t, map[string]string{"base.toml": clean}, object{})
	c.open("untitled:Untitled-1", heir+"lr.rate = true\n")
	assert.Equal(t, []string{"wrong-type"}, c.diagnostics("untitled:Untitled-1").codes())
}

func TestRelatedPlaces(t *testing.T) {
	text := heir + "[lr]\n\"@schedules\" = \"constant.v1\"\nrate = \"${name}\"\n"
	for _, isShown := range []bool{false, true} {
		capabilities := object{"textDocument": object{"publishDiagnostics": object{"relatedInformation": isShown}}}
		c := start(t, map[string]string{"base.toml": "\nname = \"fast\"\n"}, capabilities)
		c.open("run.toml", text)
		diagnostics := c.diagnostics("run.toml").Diagnostics
		require.Len(t, diagnostics, 1)
		related := diagnostics[0].RelatedInformation
		if isShown {
			require.Len(t, related, 1)
			assert.Equal(t, location{c.uri("base.toml"), spanOf(1, 0, 13)}, related[0].Location)
		} else {
			assert.Empty(t, related)
		}
	}
}

func TestPositionsInEachEncoding(t *testing.T) {
	const line = `lr = { "@schedules" = "constant.v1", rate = 1 }`
	const key = `"é😀" = { "@schedules" = "constant.v1", rat = 1 }`
	for encoding, column := range map[string]int{"utf-8": 43, "utf-16": 40, "utf-32": 39, "latin-1": 40} {
		mark := 1
		if encoding == "utf-8" {
			mark = 3
		}
		for name, test := range map[string]struct {
			text         string
			line, column int
		}{
			"LF":                     {line + "\n" + key, 1, column},
			"CRLF":                   {line + "\r\n\r\n" + key + "\r\n", 2, column},
			"a mark on the line":     {"\ufeff" + key, 0, mark + column},
			"a mark on another line": {"\ufeff\n" + key, 1, column},
		} {
			t.Run(encoding+" "+name, func(t *testing.T) {
				t.Parallel()
				c := connect(t, defaultOptions())
				reply := c.initialize(t.TempDir(), object{"general": object{"positionEncodings": []string{encoding}}})
				assert.Contains(t, string(reply.Result), `"positionEncoding":"`+strings.Replace(encoding, "latin-1", "utf-16", 1))
				c.open("run.toml", test.text)
				want := spanOf(test.line, test.column, test.column+len("rat"))
				assert.Equal(t, want, c.diagnostics("run.toml").Diagnostics[0].Range)
				c.change("run.toml", object{"range": want, "text": "rate"})
				assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
			})
		}
	}
}

func TestALoneCarriageReturnEndsALine(t *testing.T) {
	c := start(t, nil, object{})
	c.open("run.toml", "# one\r# two\n"+misspelt)
	c.change("run.toml", object{"range": spanOf(4, 3, 3), "text": "e"}, object{"range": span{position{0, 99}, position{1, 0}}, "text": "\n"})
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
}

func TestAClosedFileHidesItsByteOrderMark(t *testing.T) {
	const text = `"é" = { "@schedules" = "constant.v1", rat = 1 }`
	utf16 := "\xff\xfe"
	for _, r := range text {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, stored := range []string{"\ufeff" + text, utf16} {
		c := start(t, map[string]string{"base.toml": stored}, object{})
		c.open("run.toml", heir)
		assert.Equal(t, spanOf(0, 38, 41), c.diagnostics("base.toml").Diagnostics[0].Range)
	}
}

// startWithPlugin returns the client of a server that has a component "@tools" = "tool.v1", whose check calls a function.
func startWithPlugin(t *testing.T, check func()) *client {
	set := registry.Default().Clone()
	tools := registry.New[int]("tools", "Tools.")
	registry.Register(tools, "tool.v1", "A tool.", func(struct{}) (int, error) {
		check()
		return 0, nil
	}, registry.Into(set), registry.Pure())
	options := defaultOptions()
	options.Configs.Set = (*catalog.Set)(set)
	c := connect(t, options)
	c.initialize(t.TempDir(), takesFixes)
	return c
}

const usesPlugin = "tool.\"@tools\" = \"tool.v1\"\n"

func TestAPluginThatPanics(t *testing.T) {
	c := startWithPlugin(t, func() { panic("out of tools") })
	c.open("run.toml", usesPlugin)
	assert.Contains(t, c.diagnostics("run.toml").Diagnostics[0].Message, "out of tools")
	c.replace("run.toml", clean)
	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
}

func TestASlowLintHoldsUpNothingElse(t *testing.T) {
	entered, release := make(chan bool), make(chan bool)
	c := startWithPlugin(t, func() {
		entered <- true
		<-release
	})
	defer close(release)
	c.open("other.toml", misspelt)
	c.open("run.toml", usesPlugin)
	<-entered
	assert.Len(t, c.fixes("other.toml", spanOf(2, 0, 0)), 1)

	stuck := c.ask("textDocument/codeAction", object{"textDocument": c.document("run.toml")})
	c.notify("$/cancelRequest", object{"id": stuck})
	const cancelled = -32800
	assert.Equal(t, cancelled, c.replyTo(stuck).errorCode())

	c.replace("run.toml", misspelt)
	assert.Equal(t, []string{"unknown-parameter"}, c.diagnostics("run.toml").codes())
}
