// Package expr parses and evaluates the ${...} in a config's strings.
//
// [Parse] turns a string into a template, which is a list of literal text and references.
// These are the kinds of reference:
//
//	${training.steps}       the value of another key
//	${.steps}, ${..steps}   the same, by a path from the table that holds the string, or from its parent
//	${model.dropout:-0.1}   the same, with a default for when there is no such key
//	${required: which?}     an error, until a later file or an override replaces the string
//	${env:HOME:-/tmp}       an environment variable, with an optional fallback after ":-"
//	${calc: steps // 10}    a calculation, whose results are those of Python
//	${null}                 no value
//
// A template is whole if it is one reference and nothing else. A whole template keeps the type of
// its value, and any other gives a string. So "${steps}" may be a number, but "run-${steps}" is text.
//
// The package knows nothing of the rest of the config. [Template.Needs] tells the caller which keys
// to resolve first, and [Template.Eval] then asks a [Scope] for their values.
//
// An environment variable may hold a secret. So a value that depends on one carries a mask, which
// is a string of the config language that means the same but leaves the variable as a reference.
// Messages show the mask in place of the value.
package expr
