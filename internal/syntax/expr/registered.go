package expr

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// This file holds the calls of functions that calc does not have itself, and leaves to the [Scope].

// Argument is an argument of a registered function.
type Argument struct {
	// Name is empty if the argument is given by position.
	Name string
	// Value is a number, or whatever a key path led to.
	Value *tree.Node
}

// registeredCall is a call of a function that the scope may have.
type registeredCall struct {
	name  string
	names []string // of the arguments
	args  []part
}

var functionName = regexp.MustCompile(`^[A-Za-z_]\w*(\.[A-Za-z_]\w*)*$`)

// CheckFunctionName returns an error if no registered function can have the name.
func CheckFunctionName(name string) error {
	if _, isOwn := functions[name]; isOwn {
		return errors.New("calc itself has a function of that name")
	}
	if !functionName.MatchString(name) {
		return errors.New(`its name must be words joined by dots, such as "acme.scale"`)
	}
	return nil
}

// UnknownFunction returns the error for a name that is neither one of calc's own functions nor among the registered ones.
func UnknownFunction(name string, registered []string) *Error {
	known := slices.Concat(slices.Sorted(maps.Keys(functions)), registered)
	err := calcErrorf("calc has no function %s", wording.Brief(name))
	err.Hint = "it has " + wording.List(known, "and")
	if nearest, ok := suggest.Nearest(name, known); ok {
		err.Hint = fmt.Sprintf("did you mean %s? %s", nearest, err.Hint)
		err.Correction = &Correction{Old: name, New: nearest, IsSure: suggest.IsSure(name, nearest, known), kind: OfFunction}
	}
	return err
}

// registeredCall reads the arguments of a call, after its opening parenthesis.
func (p *parser) registeredCall(name string) (part, error) {
	if p.givesNoHints {
		return nil, UnknownFunction(name, nil) // A hint may suggest only what every binary has.
	}
	c := &registeredCall{name: name}
	p.skipSpace()
	for !p.accept(")") {
		if len(c.args) > 0 && !p.accept(",") {
			return nil, p.unexpected(`"," or ")"`)
		}
		c.names = append(c.names, p.argumentName(name))
		arg, err := p.sum()
		if err != nil {
			return nil, err
		}
		c.args = append(c.args, arg)
	}
	return c, nil
}

// argumentName reads the "name=" before an argument of a function, if there is one.
func (p *parser) argumentName(function string) string {
	p.skipSpace()
	start := p.pos
	name := p.name()
	p.skipSpace()
	if name != "" && p.accept("=") {
		p.note(Mention{Kind: OfArgument, Start: start, End: start + len(name), Call: function})
		return name
	}
	p.pos = start
	return ""
}

func (c *registeredCall) eval(e *evaluation) (*tree.Node, error) {
	args := make([]Argument, len(c.args))
	for i, arg := range c.args {
		// A reference that is a whole argument need not be a number.
		if whole, isReference := arg.(*operand); isReference {
			arg = whole.ref
		}
		value, err := arg.eval(e)
		if err != nil {
			return nil, err
		}
		args[i] = Argument{Name: c.names[i], Value: value}
	}
	for _, arg := range args {
		masked, secret := arg.Value.DependsOnEnv()
		e.usesEnv = e.usesEnv || masked
		e.usesSecret = e.usesSecret || secret
	}
	return e.scope.Call(c.name, args)
}
