package lsp_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Package assist tests what the answers are. These tests follow each kind of answer to the client.

type markup struct{ Kind, Value string }

func (c *client) at(name string, line, column int) object {
	return object{"textDocument": c.document(name), "position": position{line, column}}
}

type completionItem struct {
	Label, SortText string
	Kind            int
	Documentation   markup
	TextEdit        textEdit
}

func (c *client) complete(name string, line, column int) []completionItem {
	return result[struct{ Items []completionItem }](c, "textDocument/completion", c.at(name, line, column)).Items
}

func TestCompletion(t *testing.T) {
	formats := object{"completionItem": object{"documentationFormat": []string{"markdown"}}}
	c := start(t, nil, object{"textDocument": object{"completion": formats}})
	c.open("run.toml", `"😀" = { "@schedules" = "const" }`)
	items := c.complete("run.toml", 0, 30)
	i := slices.IndexFunc(items, func(item completionItem) bool { return item.Label == "constant.v1" })
	require.GreaterOrEqual(t, i, 0)
	assert.Equal(t, "markdown", items[i].Documentation.Kind)
	assert.IsIncreasing(t, []string{items[0].SortText, items[1].SortText, items[len(items)-1].SortText})

	c.change("run.toml", object{"range": items[i].TextEdit.Range, "text": items[i].TextEdit.NewText})
	assert.Equal(t, []string{"missing-parameter"}, c.diagnostics("run.toml").codes())
}

func TestAFileThatIsNoConfigGetsNoAnswers(t *testing.T) {
	c := start(t, nil, object{})
	c.open("pyproject.toml", "[tool]\nhome = \"${HOME}\"\n")
	for _, name := range []string{"pyproject.toml", "closed.toml"} {
		assert.Empty(t, c.complete(name, 1, 10))
		for _, method := range []string{"hover", "definition", "references"} {
			assert.Empty(t, result[any](c, "textDocument/"+method, c.at(name, 1, 10)), method)
		}
		assert.Empty(t, c.hints(name, 0, 9))
	}
}

func TestHoverInTheClientsFormat(t *testing.T) {
	for want, formats := range map[string][]string{"markdown": {"markdown", "plaintext"}, "plaintext": nil} {
		c := start(t, map[string]string{"base.toml": "peak = 0.25"}, object{"textDocument": object{"hover": object{"contentFormat": formats}}})
		c.open("run.toml", heir+`"é" = "${peak}"`)
		hover := result[struct {
			Contents markup
			Range    span
		}](c, "textDocument/hover", c.at("run.toml", 1, 10))
		assert.Equal(t, want, hover.Contents.Kind)
		assert.Contains(t, hover.Contents.Value, "0.25")
		assert.Equal(t, 1, hover.Range.Start.Line)
	}
}

func TestDefinitionAndReferencesAcrossFiles(t *testing.T) {
	c := start(t, map[string]string{"base.toml": "\npeak = 0.25", "closed.toml": heir + "\ny = \"${peak}\""}, object{})
	c.open("run.toml", heir+`x = "${peak}"`)
	definition := location{c.uri("base.toml"), spanOf(1, 0, 4)}
	assert.Equal(t, []location{definition}, result[[]location](c, "textDocument/definition", c.at("run.toml", 1, 8)))

	c.open("base.toml", "\npeak = 0.25")
	params := c.at("base.toml", 1, 2)
	var files []string
	for _, use := range result[[]location](c, "textDocument/references", params) {
		files = append(files, use.URI)
	}
	assert.ElementsMatch(t, []string{c.uri("run.toml"), c.uri("closed.toml")}, files)
	params["context"] = object{"includeDeclaration": true}
	assert.Contains(t, result[[]location](c, "textDocument/references", params), definition)
}

type inlayHint struct {
	Position position
	Label    string
}

func (c *client) hints(name string, firstLine, endLine int) []inlayHint {
	lines := span{position{firstLine, 0}, position{endLine, 0}}
	return result[[]inlayHint](c, "textDocument/inlayHint", object{"textDocument": c.document(name), "range": lines})
}

func TestInlayHints(t *testing.T) {
	c := start(t, map[string]string{"base.toml": "n = 21"}, object{"workspace": object{"inlayHint": object{"refreshSupport": true}}})
	c.open("run.toml", heir+"a = \"${n}\"\nb = \"${calc: n * 2}\"\n")
	assert.Len(t, c.hints("run.toml", 0, 9), 2)

	c.open("base.toml", "n = 50")
	c.await(func(m message) bool { return m.Method == "workspace/inlayHint/refresh" })
	hints := c.hints("run.toml", 2, 3)
	require.Len(t, hints, 1)
	assert.Equal(t, 2, hints[0].Position.Line)
	assert.Contains(t, hints[0].Label, "100")
}
