// Package expr parses and evaluates the ${...} in a config's strings.
package expr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Template is a string split into literal text and references.
type Template []part

// part is a piece of a template, or an operand of a calculation.
type part interface {
	eval(*evaluation) (*tree.Node, error)
}

type (
	literal string
	null    struct{}
	keyRef  struct {
		path    []string
		written string
	}
	envRef struct {
		name     string
		fallback Template
		optional bool // it has a fallback, which may be empty
		written  string
	}
	calcRef struct {
		body    part
		written string
	}
)

// HasReference reports whether text has to go through [Parse].
func HasReference(text string) bool { return strings.Contains(text, "${") }

// Parse splits text into a template.
func Parse(text string) (Template, error) {
	p := parser{text: text}
	return p.template(false)
}

// IsWhole reports whether t is one reference and nothing else, and so keeps the type of its value.
func (t Template) IsWhole() bool {
	if len(t) != 1 {
		return false
	}
	_, isText := t[0].(literal)
	return !isText
}

type parser struct {
	text  string
	pos   int
	depth int
}

var errUnclosed = errors.New(`"${" is not closed; for the text itself write "$${"`)

func (p *parser) rest() string { return p.text[p.pos:] }

func (p *parser) accept(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if found {
		p.pos += len(token)
	}
	return found
}

func (p *parser) skipSpace() { p.pos = len(p.text) - len(strings.TrimLeft(p.rest(), " \t\r\n")) }

// nested runs parse one level down.
func (p *parser) nested(parse func() (part, error)) (part, error) {
	// The outermost ${...} is no nesting.
	if p.depth > tree.MaxDepth {
		return nil, tree.ErrDeep
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

// template reads to the end of the text or, for a variable's fallback, up to a closing brace.
func (p *parser) template(inBraces bool) (Template, error) {
	var t Template
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			t = append(t, literal(text.String()))
			text.Reset()
		}
	}
	for open := 0; p.pos < len(p.text) && (!inBraces || open > 0 || p.text[p.pos] != '}'); {
		switch {
		case p.accept("$${"):
			text.WriteString("${")
			open++
		case strings.HasPrefix(p.rest(), "${"):
			flush()
			ref, err := p.nested(p.reference)
			if err != nil {
				return nil, err
			}
			t = append(t, ref)
		default:
			if p.text[p.pos] == '}' && open > 0 {
				open--
			}
			text.WriteByte(p.text[p.pos])
			p.pos++
		}
	}
	flush()
	return t, nil
}

// reference reads one ${...}.
func (p *parser) reference() (part, error) {
	start := p.pos
	p.pos += len("${")
	p.skipSpace()
	switch {
	case p.accept("env:"):
		return p.env(start)
	case p.accept("calc:"):
		body, err := p.sum()
		if err != nil {
			return nil, err
		}
		if p.skipSpace(); !p.accept("}") {
			return nil, p.unexpected("an operator")
		}
		return &calcRef{body, p.text[start:p.pos]}, nil
	}
	quoted := strings.HasPrefix(p.rest(), `"`) || strings.HasPrefix(p.rest(), "'")
	path, rest, err := tree.CutPath(p.rest(), tree.IsPathByte)
	if errors.Is(err, tree.ErrLongPath) {
		return nil, err
	}
	p.pos = len(p.text) - len(rest)
	if p.skipSpace(); err != nil || !p.accept("}") {
		return nil, badReference(p.text[start:])
	}
	if len(path) == 1 && path[0] == "null" && !quoted {
		return null{}, nil
	}
	return &keyRef{path, p.text[start:p.pos]}, nil
}

func badReference(text string) error {
	inside, _, closed := strings.Cut(text[len("${"):], "}")
	if !closed {
		return errUnclosed
	}
	inside = wording.Shorten(inside)
	hint := `write ${a.b}, ${env:NAME}, ${calc: ...} or ${null}; for the text itself, "$${"`
	switch scheme, after, hasColon := strings.Cut(inside, ":"); {
	case scheme == "oc.env":
		hint = fmt.Sprintf("write ${env:%s}", strings.Replace(after, ",", ":-", 1))
	case hasColon && strings.HasPrefix(after, "-"):
		hint = fmt.Sprintf("for an environment variable write ${env:%s}", inside)
	case hasColon && !strings.ContainsAny(after, " :${"):
		hint = fmt.Sprintf("for a key write ${%s.%s}; the only prefixes are env: and calc:", scheme, after)
	case strings.Contains(inside, "["):
		hint = fmt.Sprintf("write ${%s}", strings.NewReplacer("[", ".", "]", "").Replace(inside))
	case !hasColon && strings.ContainsAny(inside, "+*/("):
		hint = fmt.Sprintf("for arithmetic write ${calc: %s}", inside)
	}
	return &Error{Message: fmt.Sprintf("${%s} is not a reference", inside), Hint: hint}
}

func (p *parser) env(start int) (part, error) {
	p.skipSpace()
	nameStart := p.pos
	for p.pos < len(p.text) && isNameByte(p.text[p.pos]) {
		p.pos++
	}
	ref := &envRef{name: p.text[nameStart:p.pos]}
	p.skipSpace()
	if ref.optional = p.accept(":-"); ref.optional {
		var err error
		if ref.fallback, err = p.template(true); err != nil {
			return nil, err
		}
	}
	switch {
	case !strings.Contains(p.rest(), "}"):
		return nil, errUnclosed
	case ref.name == "" || !p.accept("}"):
		return nil, &Error{Message: "an env reference is malformed", Hint: "write ${env:NAME} or ${env:NAME:-default}"}
	}
	ref.written = p.text[start:p.pos]
	return ref, nil
}

func isNameByte(c byte) bool { return c != '-' && tree.IsBareKeyByte(c) || c >= 0x80 }

// Error is a fault in a reference or a calculation.
type Error struct {
	Message, Hint string
	InCalc        bool
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }
