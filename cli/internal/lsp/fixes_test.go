package lsp_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type textEdit struct {
	Range   span
	NewText string
}

type codeAction struct {
	Title, Kind string
	Diagnostics []diagnostic
	Edit        struct{ Changes map[string][]textEdit }
}

func (c *client) fixes(name string, at span, only ...string) []codeAction {
	context := object{"diagnostics": []any{}, "only": only}
	return result[[]codeAction](c, "textDocument/codeAction", object{"textDocument": c.document(name), "range": at, "context": context})
}

// takesFixes holds the capabilities of a client that takes code actions.
var takesFixes = object{"textDocument": object{"codeAction": object{
	"codeActionLiteralSupport": object{"codeActionKind": object{"valueSet": []string{"quickfix"}}},
}}}

func TestOnlyAClientThatTakesCodeActionsGetsThem(t *testing.T) {
	for name, test := range map[string]struct {
		capabilities object
		announced    string
		fixes        int
	}{
		"code actions":  {takesFixes, `{"codeActionKinds":["quickfix"]}`, 1},
		"only commands": {object{"textDocument": object{"codeAction": object{}}}, "false", 0},
		"nothing":       {object{}, "false", 0},
	} {
		t.Run(name, func(t *testing.T) {
			c := connect(t, defaultOptions())
			reply := c.initialize(t.TempDir(), test.capabilities)
			assert.Contains(t, string(reply.Result), `"codeActionProvider":`+test.announced)
			c.open("run.toml", misspelt)
			assert.Len(t, c.fixes("run.toml", spanOf(2, 0, 0)), test.fixes)
		})
	}
}

func TestQuickFixes(t *testing.T) {
	c := start(t, nil, takesFixes)
	c.open("run.toml", clean)
	c.replace("run.toml", "\n"+misspelt) // The request comes before the diagnostics of this text.

	for _, at := range []span{spanOf(3, 0, 3), spanOf(3, 8, 8), {position{0, 0}, position{99, 0}}} {
		actions := c.fixes("run.toml", at)
		require.Len(t, actions, 1)
		assert.Equal(t, "quickfix", actions[0].Kind)
		assert.Contains(t, actions[0].Title, "rate")
		assert.Equal(t, "unknown-parameter", actions[0].Diagnostics[0].Code)
		assert.Equal(t, map[string][]textEdit{c.uri("run.toml"): {{spanOf(3, 0, 3), "rate"}}}, actions[0].Edit.Changes)
	}
	assert.Len(t, c.fixes("run.toml", spanOf(3, 0, 0), "source", "quickfix"), 1)
	assert.Empty(t, c.fixes("run.toml", spanOf(3, 0, 0), "refactor"))
	assert.Empty(t, c.fixes("run.toml", spanOf(2, 0, 0)))
	assert.Empty(t, c.fixes("closed.toml", spanOf(3, 0, 0)))
}
