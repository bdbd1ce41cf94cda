package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

type (
	constant struct{ value any }
	// operand is a reference whose value must be a number.
	operand struct {
		ref     part
		written string
	}
	// chain is operands of one precedence, kept flat so that a long sum needs no deep recursion.
	chain struct {
		operands  []part
		operators []string
	}
	negation struct{ of part }
	call     struct {
		name string
		args []part
	}
)

func calcErrorf(format string, args ...any) *Error {
	return &Error{Message: fmt.Sprintf(format, args...), InCalc: true}
}

func (p *parser) unexpected(wanted string) error {
	if !strings.Contains(p.rest(), "}") {
		return errUnclosed
	}
	found, _, _ := strings.Cut(p.rest(), "}")
	if found == "" {
		return calcErrorf("calc expected %s, but the expression ends", wanted)
	}
	err := calcErrorf("calc expected %s, but found %s", wanted, wording.Brief(found))
	if found[0] == '^' {
		err.Hint = "a power is written **"
	}
	return err
}

func (p *parser) sum() (part, error)     { return p.chain(p.product, "+", "-") }
func (p *parser) product() (part, error) { return p.chain(p.signed, "//", "/", "*", "%") }

func (p *parser) chain(next func() (part, error), operators ...string) (part, error) {
	c := &chain{}
	for {
		operand, err := next()
		if err != nil {
			return nil, err
		}
		c.operands = append(c.operands, operand)
		p.skipSpace()
		i := slices.IndexFunc(operators, p.accept)
		if i < 0 {
			break
		}
		c.operators = append(c.operators, operators[i])
	}
	if len(c.operators) == 0 {
		return c.operands[0], nil
	}
	return c, nil
}

// signed reads a power with its signs. As in Python, -2**2 is -(2**2) and 2**-1 is 2**(-1).
func (p *parser) signed() (part, error) {
	p.skipSpace()
	if p.accept("+") {
		return p.nested(p.signed)
	}
	if p.accept("-") {
		of, err := p.nested(p.signed)
		return &negation{of}, err
	}
	base, err := p.atom()
	if p.skipSpace(); err != nil || !p.accept("**") {
		return base, err
	}
	exponent, err := p.nested(p.signed)
	return &chain{[]part{base, exponent}, []string{"**"}}, err
}

func (p *parser) atom() (part, error) {
	start, rest := p.pos, p.rest()
	switch {
	case p.accept("("):
		inner, err := p.nested(p.sum)
		if err == nil && !p.accept(")") {
			err = p.unexpected(`")"`)
		}
		return inner, err
	case strings.HasPrefix(rest, "${"):
		ref, err := p.nested(p.reference)
		return &operand{ref, p.text[start:p.pos]}, err
	case rest != "" && strings.ContainsRune("0123456789.", rune(rest[0])):
		return p.number()
	}
	path, after, err := tree.CutPath(rest, isNameByte)
	if errors.Is(err, tree.ErrLongPath) {
		return nil, err
	}
	if err != nil {
		return nil, p.unexpected("a number or a key")
	}
	p.pos = len(p.text) - len(after)
	written := p.text[start:p.pos]
	if p.skipSpace(); p.accept("(") {
		return p.nested(func() (part, error) { return p.call(written) })
	}
	return &operand{&keyRef{path, written}, written}, nil
}

func (p *parser) number() (part, error) {
	start := p.pos
	for ; p.pos < len(p.text); p.pos++ {
		c := p.text[p.pos]
		inExponent := (c == '+' || c == '-') && p.text[p.pos-1]|0x20 == 'e' && !strings.HasPrefix(p.text[start:], "0x")
		if !isNameByte(c) && c != '.' && !inExponent {
			break
		}
	}
	token := p.text[start:p.pos]
	if len(token) > 2 && token[0] == '0' && strings.ContainsRune("xob", rune(token[1])) {
		if i, err := strconv.ParseInt(token, 0, 64); err == nil {
			return constant{i}, nil
		}
	}
	value, ok := tree.ParseNumber(token)
	_, isFloat := value.(float64)
	switch _, err := strconv.ParseFloat(token, 64); {
	case errors.Is(err, strconv.ErrRange), isFloat && !strings.ContainsAny(token, ".eE"):
		return nil, calcErrorf("calc overflows: %s is too large", wording.Shorten(token))
	case !ok:
		return nil, calcErrorf("calc cannot read %s as a number", wording.Brief(token))
	}
	return constant{value}, nil
}

func (p *parser) call(name string) (part, error) {
	f, known := functions[name]
	if !known {
		err := calcErrorf("calc has no function %s", wording.Brief(name))
		err.Hint = "it has " + wording.List(slices.Sorted(maps.Keys(functions)), "and")
		return nil, err
	}
	c := &call{name: name}
	for more := true; more; more = p.accept(",") {
		arg, err := p.sum()
		if err != nil {
			return nil, err
		}
		c.args = append(c.args, arg)
	}
	if !p.accept(")") {
		return nil, p.unexpected(`"," or ")"`)
	}
	if len(c.args) < f.least || len(c.args) > f.most {
		return nil, calcErrorf("calc's %s takes %s, but got %d", name, f.takes, len(c.args))
	}
	return c, nil
}
