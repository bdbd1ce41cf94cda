package expr

import (
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file reads the default of ${a.b:-default} by the rules for the value of an override.

// Wanted says what a place takes, which decides what a default such as 12e34 or False is.
type Wanted int

// What a place can take.
const (
	WantsAnything Wanted = iota
	WantsText
	// wantsAsKey leaves the answer to the [Scope], which is asked only if a default is used.
	wantsAsKey
)

// want sets what is wanted, until the function that it returns is called.
func (e *evaluation) want(wanted Wanted) (restore func()) {
	before := e.wanted
	e.wanted = wanted
	return func() { e.wanted = before }
}

func (e *evaluation) wantedHere() Wanted {
	if e.wanted == wantsAsKey {
		return e.scope.Wanted()
	}
	return e.wanted
}

// fallback is the default of a reference to a key.
type fallback struct {
	// value is set if the default is null, or a TOML value other than a string.
	value *tree.Node
	// text is the default where it is, or has to be, a string.
	text Template
	// portable spells text as a string of its own, with every path starting at the root.
	portable string
	written  string
}

// fallback reads a key's default, and leaves the brace that ends it.
func (p *parser) fallback() (*fallback, error) {
	start := p.pos
	f := &fallback{written: p.rest()[:tomlLength(p.rest())]}
	value, problem := tomlread.Value(&tree.Source{Text: strings.TrimSpace(f.written)}, 0)
	switch {
	case strings.TrimSpace(f.written) == "null":
		value = &tree.Node{Kind: tree.Null}
	case problem != nil && problem.Code == diag.Limit:
		return nil, tree.ErrDeep
	case problem != nil:
		return p.bareFallback()
	}
	p.pos += len(f.written)
	if value.Kind != tree.String {
		f.value = value
		f.text = Template{literal(f.written)}
		f.portable = tree.Escape(f.written)
		return f, nil
	}
	inner := parser{text: value.Text(), at: p.at, depth: p.depth, givesNoHints: p.givesNoHints, pins: p.pins}
	text, err := inner.template(toEnd)
	if err != nil {
		return nil, err
	}
	f.text = text
	f.portable = inner.portable(0)
	if len(inner.respellings) > 0 {
		p.respell(start, wording.Quote(f.portable))
	}
	return f, nil
}

// bareFallback reads a default that is no TOML, and so is text.
func (p *parser) bareFallback() (*fallback, error) {
	start := p.pos
	text, err := p.template(toMatchingBrace)
	if err != nil {
		return nil, err
	}
	if p.rest() == "" {
		return nil, errUnclosed
	}
	f := &fallback{text: text, portable: p.portable(start), written: p.text[start:p.pos]}
	last := len(f.written) - 1
	isQuoted := last > 0 && f.written[0] == f.written[last] && isQuote(f.written[0])
	if isQuoted { // such as "C:\data"
		f.portable = f.portable[1 : len(f.portable)-1]
		text[0] = text[0].(literal)[1:]
		end := text[len(text)-1].(literal)
		text[len(text)-1] = end[:len(end)-1]
		f.text = slices.DeleteFunc(text, func(p part) bool { return p == literal("") })
	}
	return f, nil
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// tomlLength returns the length of text up to the brace that ends a default, if that default is TOML.
// It returns 0 where it sees that the default is none.
func tomlLength(text string) int {
	open := 0
	var quote byte // that of the string in hand
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == '"' && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case isQuote(c):
			quote = c
		case c == '$':
			return 0
		case c == '{':
			open++
		case c == '}' && open == 0:
			return i
		case c == '}':
			open--
		}
	}
	return 0
}

func (f *fallback) eval(e *evaluation) (*tree.Node, error) {
	wanted := e.wantedHere()
	if f.value != nil && (wanted != WantsText || f.value.Kind == tree.Null) {
		if hasExtends(f.value) {
			return nil, &Error{Message: `a default cannot have "@extends": files are merged before references are resolved`}
		}
		return f.value.Clone(), nil
	}
	if python := tree.PythonValue(f.written); python != nil && wanted != WantsText {
		return python, nil
	}
	return f.text.eval(e)
}

// textForNull returns what a part of a longer string puts in. Null has no text, so a default without references stands in for it.
func textForNull(p part, value *tree.Node) *tree.Node {
	ref, isKey := p.(*keyRef)
	if value.Kind != tree.Null || !isKey || ref.fallback == nil || ref.fallback.value != nil && ref.fallback.value.Kind == tree.Null {
		return value
	}
	var text strings.Builder
	for _, p := range ref.fallback.text {
		plain, isLiteral := p.(literal)
		if !isLiteral {
			return value
		}
		text.WriteString(string(plain))
	}
	result := tree.NewScalar(text.String())
	if value.Masked() != "" { // A variable could have given the key a value.
		result.Ref = &tree.Ref{Masked: unspellable}
	}
	return result
}

func hasExtends(n *tree.Node) bool {
	return n.Key == tree.ExtendsKey || slices.ContainsFunc(n.Items, hasExtends)
}
