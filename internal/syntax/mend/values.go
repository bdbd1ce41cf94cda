package mend

import (
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// read returns the value that a piece of TOML spells, or nil.
func read(toml string) *tree.Node {
	n, problem := tomlread.Value(&tree.Source{Text: toml}, 0)
	if problem != nil {
		return nil
	}
	return n
}

// spelling returns the TOML of the scalar n as its file has it. It reports false if the value came from anywhere else.
func spelling(n *tree.Node) (toml string, ok bool) {
	if !isInFile(n) || n.Ref != nil || n.IsContainer() {
		return "", false
	}
	toml = n.Origin.Source.Slice(n.Origin.Value)
	written := read(toml)
	return toml, written != nil && written.Kind == n.Kind && written.Inline() == n.Inline()
}

// Value returns the fix that replaces the scalar n by a piece of TOML. It returns nil if that is not one valid value.
func Value(n *tree.Node, toml string) *diag.Fix {
	if old, ok := spelling(n); !ok || old == toml || read(toml) == nil {
		return nil
	}
	return diag.Replace(n.Origin.Source, toml, n.Origin.Value)
}

// Set is [Value] for the key at a path in a table. Where the table leaves that key to its default, it is [Add].
func Set(table *tree.Node, path []string, toml string) *diag.Fix {
	reached, left := table.Follow(path)
	switch {
	case len(path) == 0:
		return nil
	case len(left) == 1 && reached.Kind == tree.Table:
		return Add(reached, left[0], toml)
	case len(left) > 0:
		return nil
	case reached.IsDefault:
		return Add(reached.Parent, reached.Key, toml)
	}
	return Value(reached, toml).Titled("set " + tree.FormatPath(path) + " to " + toml)
}

// Text returns the fix that gives the string n another text, within the same kind of quotes if it can.
// The fix is safe if the caller is sure of the text, and the rest of the string keeps its spelling.
func Text(n *tree.Node, text string, isSure bool) *diag.Fix {
	old, ok := spelling(n)
	if !ok || n.Kind != tree.String {
		return nil
	}
	if start := strings.LastIndex(old, n.Text()); start >= 0 {
		inPlace := old[:start] + text + old[start+len(n.Text()):]
		if written := read(inPlace); written != nil && written.Text() == text {
			return Value(n, inPlace).SafeIf(isSure)
		}
	}
	keepsEscapes := old == wording.Quote(n.Text())
	return Value(n, wording.Quote(text)).SafeIf(isSure && keepsEscapes)
}

// Choice is [Text] for a string that is none of its choices.
func Choice(n *tree.Node, meant string, choices []string) *diag.Fix {
	return Text(n, meant, suggest.IsSureChoice(n.Text(), meant, choices))
}

// Unquote returns the fix for a string that spells a value of the wanted kind: Bool, Int or Float.
func Unquote(n *tree.Node, wanted tree.Kind) *diag.Fix {
	toml := strings.TrimSpace(n.Text())
	if read(toml) == nil {
		toml = strings.ToLower(toml) // Python's True is the boolean too.
	}
	if value := read(toml); value == nil || !serves(value, wanted) || strings.Contains(toml, "#") {
		return nil
	}
	return Value(n, toml).SafeIf(!mayHaveThousands(toml))
}

// mayHaveThousands reports whether a number reads as ten thousand to some and as ten to others, as 10.000 does.
func mayHaveThousands(number string) bool {
	whole, fraction, _ := strings.Cut(strings.TrimLeft(number, "+-"), ".")
	return whole != "0" && len(whole) <= 3 && len(fraction) == 3 && !strings.ContainsAny(fraction, "eE")
}

func serves(value *tree.Node, wanted tree.Kind) bool {
	switch {
	case value.Kind == tree.Int && wanted == tree.Float:
		return true
	case value.Kind == tree.Float && wanted == tree.Int:
		_, isWhole := tree.WholeNumber(tree.AsFloat(value.Value))
		return isWhole
	}
	return value.Kind == wanted
}

// Quote returns the fix that puts a number, a boolean or a date in quotes, as it is written.
func Quote(n *tree.Node) *diag.Fix { return Enclose(n, `"`, `"`) }

// Enclose returns the fix that writes something before and after the scalar n, such as the brackets of an array.
func Enclose(n *tree.Node, before, after string) *diag.Fix {
	old, _ := spelling(n) // Value checks it again.
	return Value(n, before+old+after)
}
