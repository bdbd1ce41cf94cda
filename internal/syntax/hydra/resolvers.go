package hydra

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file converts the resolvers that have a counterpart in our language.

type argument struct {
	pieces   []piece
	isQuoted bool
}

// resolver reads what follows "${name:".
func (p *parser) resolver(name string) piece {
	if !slices.Contains([]string{"oc.env", "oc.select", "eval", "hydra"}, name) {
		return p.fail("regimen has no resolver %s", wording.Brief(name))
	}
	args := p.arguments()
	if p.err != nil {
		return piece{}
	}
	first, isLiteral := args[0].literal()
	switch {
	case name == "eval" && len(args) == 1:
		return p.calc(args[0].pieces)
	case name == "hydra" && first == "runtime.output_dir":
		return piece{text: tree.JobOutput}
	case name == "hydra" && first == "job.num":
		return piece{text: "${job:trial}"}
	case name == "oc.env" && isLiteral && len(args) <= 2:
		return p.env(first, args[1:])
	case name == "oc.select" && isLiteral && len(args) <= 2:
		return p.selected(first, args[1:])
	}
	return p.fail("regimen has nothing for this use of %s", name)
}

// arguments returns at least one, and reads the closing brace.
func (p *parser) arguments() (args []argument) {
	for more := true; more; more = p.accept(",") {
		var arg argument
		p.rest = strings.TrimLeft(p.rest, " \t")
		if arg.isQuoted = strings.IndexAny(p.rest, `"'`) == 0; arg.isQuoted {
			quote := p.rest[:1]
			p.accept(quote)
			arg.pieces = p.pieces(quote[0])
			p.accept(quote)
			p.rest = strings.TrimLeft(p.rest, " \t")
		} else {
			arg.pieces = p.pieces(bare)
		}
		args = append(args, arg)
	}
	if !p.accept("}") {
		p.fail("an interpolation is not closed")
	}
	return args
}

func (a argument) literal() (text string, ok bool) {
	if len(a.pieces) == 1 && a.pieces[0].isLiteral {
		return a.pieces[0].text, true
	}
	return "", len(a.pieces) == 0
}

const digits = `\d(_?\d)*`

var (
	integer = regexp.MustCompile(`^[-+]?(0|[1-9](_?\d)*)$`)
	float   = regexp.MustCompile(`(?i)^[-+]?(inf|((0|[1-9](_?\d)*)\.?|(0|[1-9](_?\d)*)?\.` + digits + `)(e[-+]?` + digits + `)?)$|^nan$`)
)

// scalar returns an argument that is no text as Python prints it, and otherwise "".
func (a argument) scalar() string {
	text, _ := a.literal()
	plain := strings.TrimPrefix(strings.ReplaceAll(text, "_", ""), "+")
	switch {
	case a.isQuoted:
		return ""
	case integer.MatchString(text):
		return plain
	case float.MatchString(text):
		number, _ := strconv.ParseFloat(plain, 64) // Out of range gives infinity, as in Python.
		return tree.FormatFloat(number)
	}
	return map[string]string{"null": "None", "true": "True", "false": "False"}[strings.ToLower(text)]
}

var variable = regexp.MustCompile(`^\w+$`)

func (p *parser) env(name string, defaults []argument) piece {
	if !variable.MatchString(name) {
		return p.fail("regimen cannot name the variable %s", wording.Brief(name))
	}
	if len(defaults) == 0 {
		return piece{text: "${env:" + name + "}"}
	}
	fallback := p.join(defaults[0].pieces).as(asText)
	if scalar := defaults[0].scalar(); scalar == "None" {
		fallback = piece{text: null, uses: []*use{{givesNull: true}}}
	} else if scalar != "" {
		fallback.text = scalar
	}
	hasBrace := func(part piece) bool { return part.isLiteral && strings.Contains(part.text, "}") }
	if slices.ContainsFunc(defaults[0].pieces, hasBrace) {
		return p.fail("the default of a variable cannot have a }")
	}
	if word := strings.ToLower(fallback.text); word == "true" || word == "false" {
		fallback.uses = []*use{{givesBool: true}}
	}
	fallback.text = "${env:" + name + ":-" + fallback.text + "}"
	return fallback
}

func (p *parser) selected(key string, defaults []argument) piece {
	u := p.key(key)
	u.isSelect = true
	fallback := piece{text: "null"}
	if len(defaults) > 0 && defaults[0].scalar() != "None" {
		fallback = p.join(defaults[0].pieces)
		_, isLiteral := defaults[0].literal()
		switch scalar := defaults[0].scalar(); {
		case scalar != "":
			fallback.text = scalar
		case isLiteral && wording.Printable(fallback.text) == fallback.text && !strings.Contains(fallback.text, "'"):
			fallback.text = "'" + fallback.text + "'"
		case isLiteral || len(defaults[0].pieces) > 1:
			fallback.text = wording.Quote(fallback.text)
		case defaults[0].isQuoted:
			fallback.as(asText)
		}
	}
	u.givesNull = fallback.text == "null"
	return piece{text: u.withDefault(fallback.text), uses: append(fallback.uses, u)}
}

// arithmetic matches the text between references, if calc reads it as Python does.
var arithmetic = regexp.MustCompile(`^([-+*/%(),.\d\s]|\b(min|max|round)\(|\de[-+]?\d)*$`)

func (p *parser) calc(pieces []piece) piece {
	operands := inSum
	for _, part := range pieces {
		if part.isLiteral && strings.Contains(part.text, "**") {
			operands = inPower
		}
	}
	var body piece
	isArithmetic := true
	for _, part := range pieces {
		isArithmetic = isArithmetic && (!part.isLiteral || arithmetic.MatchString(part.text))
		body.text, body.uses = body.text+part.text, append(body.uses, part.as(operands).uses...)
	}
	if body.text = "${calc: " + strings.TrimSpace(body.text) + "}"; !isArithmetic || !isValid(body.text) {
		return p.fail("this eval is more than arithmetic")
	}
	return body
}
