package expr

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// These are the parts of a calculation.
type (
	// operand is a reference whose value must be a number.
	operand struct {
		ref     part
		written string
	}
	// operation is a sign, a call of one of calc's own functions, or operands joined by operators of one
	// precedence, such as a + b - c. Those are kept flat, so that a long sum needs no deep recursion.
	operation struct {
		operands []part
		run      func(numbers []any) (any, error)
	}
)

// unexpected returns the error for finding something other than what was wanted in a calculation.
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
		err.Correction = p.correctionHere("^", "**")
	}
	return err
}

// calc reads the rest of a ${calc: ...} that began at start. Each rule of this grammar is a method:
//
//	sum     = product { ("+" | "-") product }
//	product = signed { ("//" | "/" | "*" | "%") signed }
//	signed  = ("+" | "-") signed | atom [ "**" signed ]
//	atom    = "(" sum ")" | reference | number | key | call
//	call    = name "(" sum { "," sum } ")"
func (p *parser) calc(start int) (part, error) {
	body, err := p.sum()
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if !p.accept("}") {
		return nil, p.unexpected("an operator")
	}
	return &calcRef{body: body, portable: p.portable(start)}, nil
}

func (p *parser) sum() (part, error)     { return p.chain(p.product, "+", "-") }
func (p *parser) product() (part, error) { return p.chain(p.signed, "//", "/", "*", "%") }

// chain reads operands with next, for as long as one of the operators follows.
func (p *parser) chain(next func() (part, error), operators ...string) (part, error) {
	var operands []part
	var between []string
	for {
		operand, err := next()
		if err != nil {
			return nil, err
		}
		operands = append(operands, operand)
		p.skipSpace()
		accepted := slices.IndexFunc(operators, p.accept)
		if accepted < 0 {
			break
		}
		between = append(between, operators[accepted])
	}
	if len(operands) == 1 {
		return operands[0], nil
	}
	return &operation{operands, leftToRight(between...)}, nil
}

// signed reads a power with its signs. As in Python, -2**2 is -(2**2) and 2**-1 is 2**(-1).
func (p *parser) signed() (part, error) {
	p.skipSpace()
	if p.accept("+") {
		return p.nested(p.signed)
	}
	if p.accept("-") {
		of, err := p.nested(p.signed)
		return &operation{[]part{constant{int64(-1)}, of}, leftToRight("*")}, err
	}
	base, err := p.atom()
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if !p.accept("**") {
		return base, nil
	}
	exponent, err := p.nested(p.signed)
	return &operation{[]part{base, exponent}, leftToRight("**")}, err
}

var bareRelativePath = regexp.MustCompile(`^\.+[A-Za-z_][\w.]*`)

func (p *parser) atom() (part, error) {
	start := p.pos
	rest := p.rest()
	switch {
	case p.accept("("):
		inner, err := p.nested(p.sum)
		if err == nil && !p.accept(")") {
			err = p.unexpected(`")"`)
		}
		return inner, err
	case strings.HasPrefix(rest, "${"):
		ref, err := p.nested(p.reference)
		return &operand{ref: ref, written: p.text[start:p.pos]}, err
	case bareRelativePath.MatchString(rest):
		path := bareRelativePath.FindString(rest)
		err := calcErrorf("calc expected a number or a key, but found %s", wording.Brief(path))
		err.Hint = "a relative path needs its braces: write ${" + wording.Shorten(path) + "}"
		err.Correction = p.correctionHere(path, "${"+path+"}")
		return nil, err
	case rest != "" && strings.ContainsRune("0123456789.", rune(rest[0])):
		return p.number()
	}
	return p.keyOrCall()
}

// keyOrCall reads a name, which is that of a function if "(" follows it.
func (p *parser) keyOrCall() (part, error) {
	start := p.pos
	path, after, err := tree.CutPath(p.rest(), isNameByte)
	if errors.Is(err, tree.ErrLongPath) {
		return nil, err
	}
	if err != nil {
		return nil, p.unexpected("a number or a key")
	}
	p.pos = len(p.text) - len(after)
	written := p.text[start:p.pos]
	end := p.pos
	p.skipSpace()
	if p.accept("(") {
		p.note(Mention{Kind: OfFunction, Start: start, End: end})
		return p.nested(func() (part, error) { return p.call(written) })
	}
	p.note(Mention{Kind: OfKey, Start: start, End: end, Path: path, InCalc: true})
	return &operand{ref: &keyRef{path: path, written: written}, written: written}, nil
}

func (p *parser) number() (part, error) {
	token := p.numberToken()
	hasBasePrefix := len(token) > 2 && token[0] == '0' && strings.ContainsRune("xob", rune(token[1]))
	if hasBasePrefix {
		if i, err := strconv.ParseInt(token, 0, 64); err == nil {
			return constant{value: i}, nil
		}
	}
	value, ok := tree.ParseNumber(token)
	// ParseNumber gives a float for an integer that does not fit in 64 bits.
	_, isFloat := value.(float64)
	integerOverflows := isFloat && !strings.ContainsAny(token, ".eE")
	_, floatErr := strconv.ParseFloat(token, 64)
	switch {
	case integerOverflows || errors.Is(floatErr, strconv.ErrRange):
		return nil, calcErrorf("calc overflows: %s is too large", wording.Shorten(token))
	case !ok:
		return nil, calcErrorf("calc cannot read %s as a number", wording.Brief(token))
	}
	return constant{value: value}, nil
}

// numberToken consumes all that may belong to a number, so that an error can quote the whole of 10k or 1.2.3.
func (p *parser) numberToken() string {
	start := p.pos
	isHex := strings.HasPrefix(p.rest(), "0x") // There "e" is a digit, and starts no exponent.
	for p.pos < len(p.text) {
		c := p.text[p.pos]
		followsE := p.text[p.pos-1] == 'e' || p.text[p.pos-1] == 'E'
		isExponentSign := (c == '+' || c == '-') && followsE && !isHex
		if !isNameByte(c) && c != '.' && !isExponentSign {
			break
		}
		p.pos++
	}
	return p.text[start:p.pos]
}

// call reads the arguments of a function, whose opening bracket has been read.
func (p *parser) call(name string) (part, error) {
	f, known := functions[name]
	if !known {
		return p.registeredCall(name)
	}
	c := &operation{run: f.run}
	for {
		arg, err := p.sum()
		if err != nil {
			return nil, err
		}
		c.operands = append(c.operands, arg)
		if !p.accept(",") {
			break
		}
	}
	if !p.accept(")") {
		return nil, p.unexpected(`"," or ")"`)
	}
	if len(c.operands) < f.minArgs || len(c.operands) > f.maxArgs {
		return nil, calcErrorf("calc's %s takes %s, but got %d", name, f.takes, len(c.operands))
	}
	return c, nil
}
