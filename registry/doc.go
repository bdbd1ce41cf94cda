// Package registry lets Go packages offer components to configs, under versioned names.
//
// A component is a parameter struct and a constructor, joined by [Register].
// Validation, docs, the JSON Schema and lint all come from the struct's tags:
//
//	toml:"key"           the key; without the tag, the field's name in snake case
//	toml:"key,optional"  it may be absent, and is then zero; a pointer always may
//	toml:"key,open"      its table may have keys that its struct lacks
//	toml:"-"             not a parameter
//	default:"0.1"        a TOML value, or bare text for what is written as a string
//	validate:"gt=0"      rules of go-playground/validator
//	doc:"Text."          what it is for
//
// In snake case an initialism is one word, with its plural: NumGPUs is num_gpus.
//
// A field with no default is required, unless it is optional. A field
// `_ struct{}` with the tag toml:",open" opens the struct that has it.
//
// Fields can be booleans, numbers, strings, [time.Duration], [time.Time],
// [encoding.TextUnmarshaler]s, [Path]s, other components, any, and slices, arrays,
// maps, structs and pointers of these.
//
// Beside validator's rules there are "finite", which refuses nan and inf, and
// "whole". Rules on a component apply to a number that stands for it (see
// [Shorthand]). "required" means present, not non-zero. Of the rules that look at
// other fields, eqfield, nefield, gtfield, gtefield, ltfield and ltefield work;
// the rest belongs in a method
//
//	Validate() error
//
// on the struct, which runs last and can return [ParamErrorf] errors, joined or
// alone. It also runs where nested components could not be built, and are nil;
// then only its complaints about other parameters count.
//
// A built object may also implement [Described], [Stateful] and [Linter].
package registry
