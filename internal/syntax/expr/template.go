package expr

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Template is a string split into literal text and references.
type Template []part

// part is a piece of a template, or an operand of a calculation.
type part interface {
	eval(*evaluation) (*tree.Node, error)
}

// These are the parts of a template. A field named written holds the reference as the config spells it.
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

// IsCalc reports whether t is one calculation and nothing else.
func (t Template) IsCalc() bool {
	if !t.IsWhole() {
		return false
	}
	_, isCalc := t[0].(*calcRef)
	return isCalc
}

// Key returns the path that t refers to, if t is one reference to a key and nothing else.
func (t Template) Key() (path []string, ok bool) {
	if !t.IsWhole() {
		return nil, false
	}
	ref, ok := t[0].(*keyRef)
	if !ok {
		return nil, false
	}
	return ref.path, true
}

// parser reads templates and, in calcparse.go, the calculations inside them.
type parser struct {
	text  string
	pos   int
	depth int
	// givesNoHints is set while a hint is itself being tried, which would otherwise go round in circles.
	givesNoHints bool
}

func (p *parser) rest() string { return p.text[p.pos:] }

// accept consumes token if it comes next, and reports whether it did.
func (p *parser) accept(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if found {
		p.pos += len(token)
	}
	return found
}

func (p *parser) skipSpace() { p.pos = len(p.text) - len(strings.TrimLeft(p.rest(), " \t\r\n")) }

// nested runs parse one level down, and keeps the depth within the limit.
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
	open := 0 // the number of escaped "$${" that still await their closing brace
	for p.pos < len(p.text) {
		if inBraces && open == 0 && p.text[p.pos] == '}' {
			break
		}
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
		return p.calc(start)
	}
	return p.key(start)
}

// key reads the rest of a ${a.b} or a ${null} that began at start.
func (p *parser) key(start int) (part, error) {
	quoted := strings.HasPrefix(p.rest(), `"`) || strings.HasPrefix(p.rest(), "'")
	path, rest, err := tree.CutPath(p.rest(), tree.IsPathByte)
	if errors.Is(err, tree.ErrLongPath) {
		return nil, err
	}
	p.pos = len(p.text) - len(rest)
	p.skipSpace()
	if err != nil || !p.accept("}") {
		return nil, p.badReference(p.text[start:])
	}
	if len(path) == 1 && path[0] == "null" && !quoted {
		return null{}, nil
	}
	return &keyRef{path: path, written: p.text[start:p.pos]}, nil
}

// env reads the rest of a ${env:NAME} that began at start.
func (p *parser) env(start int) (part, error) {
	p.skipSpace()
	nameStart := p.pos
	for p.pos < len(p.text) && isNameByte(p.text[p.pos]) {
		p.pos++
	}
	ref := &envRef{name: p.text[nameStart:p.pos]}
	p.skipSpace()
	if p.accept(":-") {
		fallback, err := p.template(true)
		if err != nil {
			return nil, err
		}
		ref.optional = true
		ref.fallback = fallback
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

// isNameByte reports whether c can be in the name of a variable, or of a key in a calculation, where "-" is a minus.
func isNameByte(c byte) bool {
	if c == '-' {
		return false
	}
	return tree.IsBareKeyByte(c) || c >= utf8.RuneSelf
}
