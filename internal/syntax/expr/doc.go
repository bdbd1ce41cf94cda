// Package expr parses and evaluates the ${...} in a config's strings.
//
// [Parse] turns a string into a template, which is a list of literal text and references.
// There are four kinds of reference:
//
//	${training.steps}       the value of another key
//	${env:HOME:-/tmp}       an environment variable, with an optional fallback after ":-"
//	${calc: steps // 10}    a calculation, whose results are those of Python
//	${null}                 no value
//
// A template is whole if it is one reference and nothing else. A whole template keeps the type of
// its value, and any other gives a string. So "${steps}" may be a number, but "run-${steps}" is text.
//
// The package knows nothing of the rest of the config. [Template.Paths] tells the caller which keys
// to resolve first, and [Template.Eval] then asks a [Scope] for their values.
//
// An environment variable may hold a secret. So a value that depends on one carries a mask, which
// is a string of the config language that means the same but leaves the variable as a reference.
// Messages show the mask in place of the value.
package expr
