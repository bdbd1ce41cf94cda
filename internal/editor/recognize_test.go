package editor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFirstReferenceOfAFile(t *testing.T) {
	w := newWorkspace(t, nil)
	const begun = "steps = 1\ncopy = '${"
	w.open("run.toml", begun)
	w.open("pyproject.toml", begun)

	offers := w.Assist(w.id("run.toml")).Complete(len(begun))
	require.NotEmpty(t, offers)
	assert.Equal(t, "steps", offers[0].Label)
	assert.Empty(t, w.Assist(w.id("pyproject.toml")).Complete(len(begun)))

	for name, codes := range map[string]string{"stpes": "dangling-reference", "STEPS": "", "home": ""} {
		w.edit("run.toml", begun+name+"}'")
		assert.Equal(t, codes, w.codes("run.toml"), name)
	}
}

func TestABlockWhoseNameIsNoString(t *testing.T) {
	w := newWorkspace(t, nil)
	w.open("run.toml", "lr.'@schedules' = ['constant.v1']")
	w.open("packages.toml", "'@types' = ['node']")
	assert.Equal(t, "bad-block", w.codes("run.toml"))
	assert.False(t, w.IsOurs(w.id("packages.toml")))
}
