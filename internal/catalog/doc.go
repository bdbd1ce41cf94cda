// Package catalog describes registries, components and their parameters.
//
// A [Registry] is a kind of component, such as schedules. An [Entry] is one component of it, under a
// versioned name, and a [Set] holds the entries that a config may use. An entry's parameters are a
// [Type], which says what a Go struct accepts from a config. Each of its [Field]s has a key, a type of
// its own, perhaps a default, and [Rules] such as "at least 0".
//
// A type is read from the struct's tags once, by [TypeOf]. The checks, the JSON Schema and the
// reference pages all read that one description, so they cannot disagree.
//
// A declared entry lives in another language, or in a plugin that this binary lacks. It has parameters and no constructor.
//
//   - declare reads such entries from a TOML file, and writes that file for a binary's plugins.
//   - described looks into a built object, through the parameters that it tells.
//   - schema describes a set as a JSON Schema, for editors.
//   - manual describes entries for people, as `regimen list` and `regimen describe` print them.
package catalog
