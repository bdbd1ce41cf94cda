package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// This file gives a reference to an environment variable its value.

func (r *envRef) eval(e *evaluation) (*tree.Node, error) {
	text, set := e.scope.Env(r.name, !r.optional)
	ref := &tree.Ref{Masked: r.portable, Untyped: true}
	if !set && !r.optional {
		return invalid, nil
	}
	usesFallback := r.optional && text == ""
	ref.Secret = !usesFallback
	if r.givesBool(e.scope.Root()) && (r.isBool || e.wantedHere() != WantsText) && (!usesFallback || !r.fallback.IsWhole()) {
		return r.asBool(text, ref)
	}
	if !usesFallback {
		ref.FromWorkDir = true
		return &tree.Node{Kind: tree.String, Value: text, Ref: ref}, nil
	}
	defer e.want(WantsAnything)() // The mask has to mean the same at a key of any type.
	value, err := r.fallback.eval(e)
	switch {
	case err == nil && value.Awaited() != nil:
		return invalid, nil // As an alias of its default, the value would lose the variable.
	case err != nil || value.Kind == tree.Invalid:
		return value, err
	case value.IsContainer():
		return nil, &Error{Message: fmt.Sprintf("the default of ${env:%s} cannot be %s", r.name, value.Describe())}
	}
	if value.Ref != nil {
		ref.FromWorkDir, ref.Folder = value.Ref.FromWorkDir, value.Ref.Folder
	}
	ref.Secret = value.IsSecret()
	ref.Def = value.RefOfAlias().Def
	return &tree.Node{Kind: value.Kind, Value: value.Value, Ref: ref}, nil
}

// givesBool reports whether the default is a boolean. The variable is then one too, since "false" is true in Python.
func (r *envRef) givesBool(root *tree.Node) bool {
	value := foresight{root: root, child: (*tree.Node).Child, linksLeft: new(mostLinks)}.ofPart(r)
	return value.Kind == tree.Bool
}

// asBool reads the variable's text or, if that is empty, the word that is its default.
func (r *envRef) asBool(text string, ref *tree.Ref) (*tree.Node, error) {
	if text == "" && r.optional {
		text = string(r.fallback[0].(literal))
	}
	word := strings.ToLower(strings.TrimSpace(text))
	if !slices.Contains([]string{"true", "false", "1", "0"}, word) {
		return nil, &Error{Code: diag.WrongType, Message: fmt.Sprintf("the variable %s must be true, false, 1 or 0", r.name)}
	}
	return &tree.Node{Kind: tree.Bool, Value: word == "true" || word == "1", Ref: ref}, nil
}

// Pins is what [Pin] fixes in a string.
type Pins struct {
	LookupEnv func(name string) (string, bool)
	Trial     int64
	// IsBool tells whether the string's value is a boolean, which only a variable's default may have shown.
	IsBool bool
}

// Pin returns text without the default of each variable that is set, so that it fails where the variable is not.
// It also puts in the number of the trial.
func Pin(text string, pins Pins) string {
	p := parser{text: text, pins: &pins}
	_, _ = p.template(toEnd) // It has been evaluated.
	return p.portable(0)
}

// pin respells the reference that has been read since start, if its variable is set.
func (p *parser) pin(ref *envRef, start int) {
	if value, _ := p.pins.LookupEnv(ref.name); value == "" {
		return
	}
	p.respellings = slices.DeleteFunc(p.respellings, func(inDefault respelling) bool { return inDefault.start >= start })
	suffix := ""
	if p.pins.IsBool {
		suffix = ":bool"
	}
	p.respell(start, "${env:"+ref.name+suffix+"}")
}
