package expr

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file rewrites the references in a string, for the fixes of their mistakes.

// Correction is the change of a string's text that the hint of an [Error] names.
type Correction struct {
	// Old and New are a function's name, an argument's name, or else any piece of the text.
	Old, New string
	// IsSure is set if nothing else can have been meant.
	IsSure bool

	kind     MentionKind // zero for any piece of the text
	function string      // that has the argument
}

// ArgumentCorrection returns the correction of the name of one of a function's arguments.
func ArgumentCorrection(function, written, meant string, isSure bool) *Correction {
	return &Correction{Old: written, New: meant, IsSure: isSure, kind: OfArgument, function: function}
}

// correctionHere returns the correction of the piece of text that comes next, and of no other that is like it.
func (p *parser) correctionHere(written, meant string) *Correction {
	return &Correction{Old: p.text, New: p.text[:p.pos] + meant + p.rest()[len(written):]}
}

// note records a mention, if the parser was asked to.
func (p *parser) note(m Mention) {
	if p.notesMentions {
		p.mentions = append(p.mentions, m)
	}
}

// longestRewritten bounds the cost of reading a string again for each of its mistakes.
const longestRewritten = 4096

// rewrite returns the text of n, with each mention replaced by what respell makes of its text.
func rewrite(n *tree.Node, respell func(m Mention, written string) string) string {
	text := n.Text()
	if len(text) > longestRewritten {
		return text
	}
	p := parser{text: text, at: n, notesMentions: true}
	_, _ = p.template(toEnd) // The mentions before a mistake still count.
	for _, m := range slices.Backward(p.mentions) {
		text = text[:m.Start] + respell(m, text[m.Start:m.End]) + text[m.End:]
	}
	return text
}

// Apply returns the text of n with the correction made wherever it applies.
func (c *Correction) Apply(n *tree.Node) string {
	if c.kind == 0 {
		// An escaped "$${" is text, so it is matched first and stays.
		return strings.NewReplacer("$"+c.Old, "$"+c.Old, c.Old, c.New).Replace(n.Text())
	}
	return rewrite(n, func(m Mention, written string) string {
		if m.Kind == c.kind && m.Call == c.function && written == c.Old {
			return c.New
		}
		return written
	})
}

// Redirect returns the text of n, with each reference to one key path changed to lead to another.
// A relative reference stays relative if only the keys that it spells have to change.
func Redirect(n *tree.Node, from, to []string) string {
	return rewrite(n, func(m Mention, written string) string {
		implied := len(from) - len(m.Path)
		switch path, _ := m.From(n.Segments()); {
		case !slices.Equal(path, from):
			return written
		case m.InCalc:
			return spellInCalc(to)
		case m.Levels > 0 && len(to) > implied && slices.Equal(from[:implied], to[:implied]):
			return strings.Repeat(".", m.Levels) + tree.FormatPath(to[implied:])
		case len(to) == 1 && isReserved(to[0]):
			return wording.Quote(to[0])
		}
		return tree.FormatPath(to)
	})
}

// spellInCalc spells a path as an operand. Braces keep a "-" or a first digit from being read as arithmetic.
func spellInCalc(path []string) string {
	spelt := tree.FormatPath(path)
	if strings.ContainsAny(spelt, `-"`) || strings.ContainsAny(spelt[:1], "0123456789") {
		return "${" + spelt + "}"
	}
	return spelt
}
