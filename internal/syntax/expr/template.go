package expr

import (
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

// These are the parts of a template. A field named written holds the reference as the config spells it,
// and one named portable holds it with every path starting at the root, so that it means the same at any key.
type (
	literal string
	// constant is a number in a calculation, or ${null}.
	constant struct{ value any }
	envRef   struct {
		name     string
		fallback Template
		optional bool // it has a fallback, which may be empty
		isBool   bool // it is written ${env:NAME:bool}
		portable string
	}
	calcRef struct {
		body     part
		portable string
	}
	// required is a ${required: ...}, which is an error until something replaces it.
	required struct{ question string }
)

// HasReference reports whether text has to go through [Parse].
func HasReference(text string) bool { return strings.Contains(text, "${") || text == missing }

// missing is Hydra's spelling of ${required:}.
const missing = "???"

// Parse splits the text of n into a template. Its relative references start at the place of n in its tree.
func Parse(n *tree.Node) (Template, error) {
	p := parser{text: n.Text(), at: n}
	return p.template(toEnd)
}

// IsWhole reports whether t is one reference and nothing else, and so keeps the type of its value.
func (t Template) IsWhole() bool {
	if len(t) != 1 {
		return false
	}
	_, isText := t[0].(literal)
	return !isText
}

// parser reads templates and, in calcparse.go, the calculations inside them.
type parser struct {
	text  string
	pos   int
	depth int
	// at is the node that holds the text. Without one, a relative reference starts at the root.
	at *tree.Node
	// respellings has the relative references that have been read, in order.
	respellings []respelling
	// givesNoHints is set while a hint is itself being tried, which would otherwise go round in circles.
	givesNoHints bool
	// mentions has the names that have been read, in order, if notesMentions is set.
	mentions      []Mention
	notesMentions bool
	// pins is set while [Pin] is at work.
	pins *Pins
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

// name consumes the name of a variable or of an argument, which may be empty.
func (p *parser) name() string {
	start := p.pos
	for p.pos < len(p.text) && isNameByte(p.text[p.pos]) {
		p.pos++
	}
	return p.text[start:p.pos]
}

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

// ending says where a template ends.
type ending int

const (
	toEnd           ending = iota
	toFirstBrace           // a variable's default, as in a shell
	toMatchingBrace        // a key's default, in which braces come in pairs
)

// template reads literal text and references, and leaves the closing brace that ends them.
func (p *parser) template(end ending) (Template, error) {
	var t Template
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			t = append(t, literal(text.String()))
			text.Reset()
		}
	}
	open := 0 // the number of braces, such as that of an escaped "$${", that are still to be closed
	for p.pos < len(p.text) {
		if end != toEnd && open == 0 && p.text[p.pos] == '}' {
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
			if p.text[p.pos] == '{' && end == toMatchingBrace {
				open++
			}
			text.WriteByte(p.text[p.pos])
			p.pos++
		}
	}
	flush()
	if len(t) == 1 && t[0] == literal(missing) {
		return Template{required{}}, nil
	}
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
	case p.accept("required:"):
		return p.required()
	case !strings.HasPrefix(p.rest(), "job:-") && p.accept("job:"): // With a default, job is a key.
		return p.job(start)
	}
	return p.key(start)
}

// required reads the rest of a ${required: ...}. Its text is for people, so a reference in it is not resolved.
func (p *parser) required() (part, error) {
	question, closed := insideBraces(p.rest())
	if !closed {
		return nil, errUnclosed
	}
	p.pos += len(question) + len("}")
	return required{question: strings.TrimSpace(question)}, nil
}

// env reads the rest of a ${env:NAME} that began at start.
func (p *parser) env(start int) (part, error) {
	p.skipSpace()
	ref := &envRef{name: p.name()}
	p.skipSpace()
	ref.isBool = p.accept(":bool")
	if !ref.isBool && p.accept(":-") {
		fallback, err := p.template(toFirstBrace)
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
	if p.pins != nil && ref.optional {
		p.pin(ref, start)
	}
	ref.portable = p.portable(start)
	return ref, nil
}

// isNameByte reports whether c can be in the name of a variable, or of a key in a calculation, where "-" is a minus.
func isNameByte(c byte) bool { return c != '-' && (tree.IsBareKeyByte(c) || c >= utf8.RuneSelf) }
