//go:build unix

package editor_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPipeIsNotRead(t *testing.T) {
	w := newWorkspace(t, files{"project/run.toml": ""})
	require.NoError(t, syscall.Mkfifo(w.id("base.toml"), 0o666))
	require.NoError(t, syscall.Mkfifo(w.id("project/.regimen.toml"), 0o666))

	w.open("run.toml", extends)
	assert.Equal(t, "unreadable", w.codes("run.toml"))
	assert.Empty(t, w.Assist(w.id("run.toml")).Definition(len(extends)-3))

	w.open("project/run.toml", lacksRate)
	assert.Equal(t, "unreadable", codesOf(w.FindingsElsewhere(t.Context())[w.id("project/.regimen.toml")]))
}

func TestUnsavedTextIsSeenThroughALink(t *testing.T) {
	for edited, extended := range map[string]string{"target.toml": "link.toml", "link.toml": "target.toml"} {
		t.Run(edited, func(t *testing.T) {
			w := newWorkspace(t, files{"target.toml": "old = 1"})
			require.NoError(t, os.Symlink("target.toml", w.id("link.toml")))
			w.open("run.toml", "'@extends' = '"+extended+"'\ncopy = '${width}'")
			assert.Equal(t, "dangling-reference", w.codes("run.toml"))

			w.open(edited, "width = 1")
			assert.Empty(t, w.codes("run.toml"))

			w.edit(edited, "")
			assert.Equal(t, "dangling-reference", w.codes("run.toml"))
		})
	}
}
