package compose

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// Assignment is an override, taken apart.
type Assignment struct {
	Path  []string
	Adds  bool // it starts with "+"
	Value string
	// Removes is set if it starts with "~". It then has no value.
	Removes bool

	inSweep bool // a trial sets it, and so it cannot add a key
}

// ParseOverride reads path=value, +path=value or ~path.
func ParseOverride(text string) (Assignment, error) {
	if strings.HasPrefix(text, "~") {
		return parseRemoval(text)
	}
	rest, adds := strings.CutPrefix(text, "+")
	rest = strings.TrimPrefix(rest, "+") // Hydra needs ++ to set a key that may or may not exist. Our + does that too.
	path, rest, err := tree.CutPath(strings.TrimLeft(rest, " "), tree.IsPathByte)
	value, assigns := strings.CutPrefix(strings.TrimLeft(rest, " "), "=")
	switch {
	case err != nil:
		return Assignment{}, fmt.Errorf("the override %s is not path=value: %w", wording.Brief(text), err)
	case strings.HasPrefix(rest, "/") && strings.Contains(rest, "="): // That is how Hydra names a nested group.
		key, _, _ := strings.Cut(text, "=")
		return Assignment{}, fmt.Errorf("the override %s is not path=value: a path has dots and no slashes, as in %s",
			wording.Brief(text), wording.Brief(strings.ReplaceAll(key, "/", ".")))
	case !assigns || !utf8.ValidString(text):
		return Assignment{}, fmt.Errorf("the override %s is not path=value, such as training.steps=100", wording.Brief(text))
	}
	if strings.HasPrefix(rest, " ") { // It is spaced as TOML is.
		value = strings.TrimLeft(value, " ")
	}
	return Assignment{Path: path, Adds: adds, Value: value}, nil
}

// Override is the text path=value, +path=value or ~path.
type Override struct {
	Text string `json:"text"`
	// Exact is set if a program wrote the value, as TOML. The value then keeps its type, whatever it replaces.
	Exact bool `json:"exact"`
}

func (c *Composed) override(overrides []Override, defaults *typed.Preview) {
	o := overrider{loader: newLoader(c), defaults: defaults}
	for _, override := range namesFirst(overrides) {
		o.apply(override)
	}
}

// namesFirst moves each override of a block's name before those of the block's parameters, which it would discard.
func namesFirst(overrides []Override) (ordered []Override) {
	var scopes [][]string
	for _, override := range overrides {
		assignment, _ := ParseOverride(override.Text) // Applying it reports a mistake.
		scope, at := ScopeOf(assignment.Path), len(ordered)
		if len(scope) < len(assignment.Path) && !assignment.Removes {
			for at > 0 && !tree.HasPrefix(scope, scopes[at-1]) {
				at--
			}
		}
		ordered, scopes = slices.Insert(ordered, at, override), slices.Insert(scopes, at, scope)
	}
	return ordered
}

// ScopeOf returns the path of all that is replaced when a key is set. For the name of a block, that is the block.
func ScopeOf(path []string) []string {
	if last := len(path) - 1; last >= 0 && strings.HasPrefix(path[last], "@") {
		return path[:last]
	}
	return path
}

type overrider struct {
	loader
	defaults *typed.Preview
	// copies has the nodes whose copy has been begun, and copied is the size of all those copies.
	copies map[*tree.Node]bool
	copied tree.Extent
}

func (o *overrider) apply(override Override) {
	source := o.sourceOf("--set", override.Text)
	assignment, problem := parseSource(source)
	if problem != nil {
		o.Problems.Add(problem)
		return
	}
	o.assign(assignment, source, override.Exact)
}

func (o *overrider) assign(a Assignment, source *tree.Source, exact bool) {
	if o.postpone(a.Path, func(o *overrider) { o.assign(a, source, exact) }) {
		return
	}
	if a.Removes {
		o.remove(a.Path, source)
		return
	}
	origin := a.originIn(source)
	target, found := o.find(a, origin)
	if !found {
		return
	}
	if value := o.readValue(origin, target, exact); value != nil && o.allowsText(a, target, value) {
		o.dropGroupKeys(value, false)
		target.set(value)
	}
}

// sourceOf returns the source for the text that a flag was given.
func (o *overrider) sourceOf(flag, text string) *tree.Source {
	name := flag + " " + wording.Shorten(text)
	return &tree.Source{Name: name, Text: text, WorkDir: o.files.workDir(), Order: o.nextOrder(), IsOverride: true}
}

// originIn returns where the key and the value of a lie in the source that it was read from.
func (a Assignment) originIn(source *tree.Source) tree.Origin {
	valueStart := len(source.Text) - len(a.Value)
	keyEnd := strings.LastIndex(source.Text[:valueStart], "=")
	return tree.Origin{Source: source, Key: tree.SpanOf(0, keyEnd), Value: tree.SpanOf(valueStart, len(source.Text))}
}

// parseSource is [ParseOverride] with its error as a problem.
func parseSource(source *tree.Source) (Assignment, *diag.Diagnostic) {
	whole := tree.SpanOf(0, len(source.Text))
	assignment, err := ParseOverride(source.Text)
	switch {
	case errors.Is(err, tree.ErrLongPath):
		return assignment, diag.In(source, whole, diag.Limit, "%v", err)
	case err != nil:
		return assignment, diag.In(source, whole, diag.BadOverride, "%v", err)
	case slices.Contains(assignment.Path, tree.ExtendsKey):
		problem := diag.In(source, whole, diag.BadOverride, `cannot override "@extends": files are merged before overrides apply`)
		problem.Path = tree.FormatPath(assignment.Path)
		return assignment, problem.WithHint(`replace the table: KEY={"@extends" = "FILE"}`)
	}
	return assignment, nil
}

// Typed returns overrides as a user types them.
func Typed(texts ...string) (overrides []Override) {
	for _, text := range texts {
		overrides = append(overrides, Override{Text: text})
	}
	return overrides
}
