package expr

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file finds the names in a string's references, for an editor. Unlike [Parse], it reads on past any mistake.

// MentionKind says what a [Mention] names.
type MentionKind uint8

// The kinds of mention.
const (
	OfKey      MentionKind = iota + 1 // the a.b of ${a.b}, or of ${calc: a.b + 1}
	OfFunction                        // the min of ${calc: min(1, 2)}
	OfArgument                        // the tokens of ${calc: steps(run, tokens=1e9)}
	OfVariable                        // the HOME of ${env:HOME}
)

// Mention is one name inside a reference.
type Mention struct {
	Kind MentionKind
	// Start and End are offsets in the string.
	Start, End int
	// Path is the name as it is written, without the dots before a relative path.
	Path []string
	// Levels is the number of those dots.
	Levels int
	// InCalc is set for a name that stands in a calculation without braces of its own.
	InCalc bool
	// Call is the function among whose arguments the name stands, or "".
	Call string
}

// From returns the path from the root that a mention of a key means, in the string at the path holder.
// It fails if a relative path starts above the top level.
func (m Mention) From(holder []string) (path []string, ok bool) {
	switch {
	case m.Levels == 0:
		return m.Path, true
	case m.Levels > len(holder):
		return nil, false
	}
	return slices.Concat(holder[:len(holder)-m.Levels], m.Path), true
}

// Mentions returns the names in the references of text, in order.
func Mentions(text string) []Mention {
	f := mentionFinder{parser: parser{text: text}}
	f.inText(toEnd)
	return f.found
}

type mentionFinder struct {
	parser
	found []Mention
}

// inText passes literal text and the references in it, up to and including the brace that ends them.
func (f *mentionFinder) inText(end ending) {
	open := 0
	for f.rest() != "" {
		switch {
		case f.accept("$${"), end == toMatchingBrace && f.accept("{"):
			open++
		case f.accept("${"):
			f.inReference()
		case f.accept("}"):
			if open == 0 && end != toEnd {
				return
			}
			open = max(0, open-1)
		default:
			f.pos++
		}
	}
}

// inReference passes a reference, whose "${" has been read.
func (f *mentionFinder) inReference() {
	if f.depth > tree.MaxDepth {
		f.pos = len(f.text)
		return
	}
	f.depth++
	defer func() { f.depth-- }()
	f.skipSpace()
	switch {
	case f.accept("calc:"):
		f.inCalc()
	case f.accept("env:"):
		f.skipSpace()
		f.note(Mention{Kind: OfVariable, Start: f.pos}, isNameByte)
		f.inText(toFirstBrace)
	case f.accept("required:"):
		question, _ := insideBraces(f.rest())
		f.pos = min(len(f.text), f.pos+len(question)+len("}"))
	case f.accept("null}"), f.accept("job:output}"), f.accept("job:trial}"):
	default:
		m := Mention{Kind: OfKey, Start: f.pos}
		for f.accept(".") {
			m.Levels++
		}
		f.note(m, tree.IsPathByte)
		f.inText(toMatchingBrace)
	}
}

// inCalc passes a calculation, and the brace that ends it.
func (f *mentionFinder) inCalc() {
	calls := []string{""} // For each open parenthesis, the function whose arguments it is among.
	for f.rest() != "" && !f.accept("}") {
		call := calls[len(calls)-1]
		switch {
		case f.accept("${"):
			f.inReference()
		case f.accept("("):
			calls = append(calls, call)
		case f.accept(")"):
			calls = calls[:max(1, len(calls)-1)]
		case strings.ContainsAny(f.rest()[:1], "0123456789."):
			f.numberToken()
		case f.note(Mention{Kind: OfKey, Start: f.pos, InCalc: true, Call: call}, isNameByte):
			name := &f.found[len(f.found)-1]
			f.skipSpace()
			if f.accept("(") {
				name.Kind = OfFunction
				calls = append(calls, strings.Join(name.Path, "."))
			} else if f.accept("=") {
				name.Kind = OfArgument
			}
		case isNameByte(f.text[f.pos]):
			f.numberToken() // That passes a name which is no path, such as one that ends in a dot.
		default:
			f.pos++
		}
	}
}

// note completes m with the path that comes next, and records it. It reports whether there is such a path.
func (f *mentionFinder) note(m Mention, bare func(byte) bool) bool {
	path, rest, err := tree.CutPath(f.rest(), bare)
	if err != nil {
		return false
	}
	f.pos = len(f.text) - len(rest)
	m.Path = path
	m.End = f.pos
	f.found = append(f.found, m)
	return true
}

// NeedsQuotes reports whether a segment of a key path has to be quoted, in a calculation or in a reference of its own.
func NeedsQuotes(segment string, inCalc bool) bool {
	bare := tree.IsPathByte
	if inCalc {
		bare = isNameByte
	}
	return segment == "" || slices.ContainsFunc([]byte(segment), func(c byte) bool { return !bare(c) })
}
