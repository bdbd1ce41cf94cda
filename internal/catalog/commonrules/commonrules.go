// Package commonrules holds the lint rules that apply to every component of a registry, a plugin's included.
// A registry's package adds them, and the engine runs them, so neither has to import the other.
package commonrules

import "github.com/regimen/regimen/registry"

// Rules judge a built object. They stay silent if the object is not of their registry's type.
type Rules func(object any, pass *registry.Pass)

var added []Rules

// Add adds rules. Only an init function may call it.
func Add(rules Rules) { added = append(added, rules) }

// Lint runs all rules on an object whose span lasts until the end of the run.
func Lint(object any, pass *registry.Pass) {
	for _, rules := range added {
		rules(object, pass)
	}
}
