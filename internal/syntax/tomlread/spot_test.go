package tomlread_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
)

func TestSpotAt(t *testing.T) {
	roles := map[tomlread.Role]string{tomlread.InKey: "key", tomlread.InHeader: "header", tomlread.InValue: "value"}
	for marked, want := range map[string]string{ // The cursor is at the bar.
		"|":                              "key  <>",
		"[a]\n|\nb = 1":                  "key a <>",
		"[a]\r\nra|te = 1\r\n":           "key a <rate>",
		"[a]\n|rate = 1":                 "key a <rate>",
		"[a]\nb.c.|":                     "key a.b.c <>",
		"[a]\n\"@sch|":                   `key a <"@sch>`,
		"[a]\n\"@|\"":                    `key a <"@">`,
		"[a]\n@sch|\nb = 1":              "key a <@sch>",
		"[a]\nb 1\nc = [\nd = 1\ne|":     "key a <e>",
		"[[a]]\n[[a]]\n|":                "key a.1 <>",
		"[[a]]\n[a.b|]":                  "header a.0 <b>",
		"[|":                             "header  <>",
		"a = { b = 1, | }":               "key a <>",
		"a = {|":                         "key a <>",
		"a = [{}, { b|":                  "key a.1 <b>",
		"a = |":                          "value a <>",
		"a = | # why":                    "value a <>",
		"a = tr|ue":                      "value a <true>",
		"a = 'x|y' # why":                "value a <'xy'>",
		"a = 'xy'|":                      "value a <'xy'>",
		"a = { b = \"x|y }":              `value a.b <"xy>`,
		"a = [\n  1, # why\n  |\n]":      "value a.1 <>",
		"a = '''\n[b]\nc| = 1'''":        "value a <'''\n[b]\nc = 1'''>",
		"[a]\n[a]\nb = \"${|}\"":         `value a.b <"${}">`,
		"# a|":                           "",
		"a = 1 # b|":                     "",
		"a = [ # b|\n]":                  "",
		"a = 1 |":                        "",
		"[a] |":                          "",
		"a = { b = 1 } |":                "",
		"a = [1]|":                       "",
		"a | = 1":                        "",
		"a = 1\n# why\n  |# and so\n[b]": "key  <>",
	} {
		t.Run(marked, func(t *testing.T) {
			text := strings.Replace(marked, "|", "", 1)
			got := ""
			if spot, ok := tomlread.SpotAt(text, strings.Index(marked, "|")); ok {
				got = fmt.Sprintf("%s %s <%s>", roles[spot.Role], tree.FormatPath(spot.Path), text[spot.Token.Start:spot.Token.End])
			}
			assert.Equal(t, want, got)
		})
	}
}

// FuzzRecover checks that every span that the reader gives lies in the text, however broken that is.
func FuzzRecover(f *testing.F) {
	for _, seed := range []string{
		"[a\nb = [1, {c = 'd\n[[e]]\nf.g 1\n", "a = '''\n[b]\n", "a = {\r\nb = 1\r\n[a.b]\r\n", "[[a]]\n[a.]\n\"@x = \"y\"\na.b = 1 2",
	} {
		f.Add(seed, uint(len(seed)/2))
	}
	f.Fuzz(func(t *testing.T, text string, cursor uint) {
		text = strings.ToValidUTF8(text, "?")
		requireInText := func(span tree.Span) {
			require.True(t, 0 <= span.Start && span.Start <= span.End && int(span.End) <= len(text), "%v", span)
		}
		var walk func(n *tree.Node)
		walk = func(n *tree.Node) {
			requireInText(n.Origin.Key)
			requireInText(n.Origin.Value)
			for i, item := range n.Items {
				require.Equal(t, i, int(item.Index))
				walk(item)
			}
		}
		root, problems := tomlread.Recover(&tree.Source{Text: text})
		for _, problem := range problems {
			requireInText(problem.Span)
		}
		if root != nil {
			walk(root)
		}
		offset := int(cursor % uint(len(text)+1))
		if spot, ok := tomlread.SpotAt(text, offset); ok {
			requireInText(spot.Token)
			require.True(t, spot.Token.Touches(int32(offset)))
		}
	})
}
