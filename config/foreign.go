package config

import (
	"encoding/json"

	"github.com/regimen/regimen/internal/catalog/declare"
	"github.com/regimen/regimen/internal/catalog/schema"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/thinccfg"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// This file holds the ways in and out for other languages and tools.

// Declare adds components that live in another language to set, all or none. They get the same
// errors and defaults as the rest, and are never built. Diagnostics call the text name.
//
//	[optimizers."Adam.v1"]
//	doc = "Adam, with decoupled weight decay."
//	params.learn_rate = { type = "@schedules", default = 0.001 }
//	params.beta1 = { type = "float", default = 0.9, validate = "gte=0,lt=1" }
//	params.groups = { type = "[]string", optional = true, doc = "Names of parameter groups." }
//
// Where set has a plugin's component of a declared name, that component stays, and a declaration that differs from it is an error.
//
// The types are bool, int, float, string, path, datetime, duration, table, array, tuple, union, any, @REGISTRY and []TYPE.
// docs/lint.md describes every key.
func Declare(set *registry.Set, name string, text []byte) error {
	source := &tree.Source{Name: name}
	if _, problem := tomlread.Decode(source, text); problem != nil {
		return errorIn(source, problem)
	}
	root, problem := tomlread.Document(source)
	if problem != nil {
		return errorIn(source, problem)
	}
	return errorIn(source, declare.Into(catalogOf(set), root)...)
}

// Schema returns a JSON Schema (draft 7) of the configs that use set, for editors. It allows
// a reference wherever a value may stand, and requires no key, as any may be inherited.
func Schema(set *registry.Set) ([]byte, error) {
	text, err := json.MarshalIndent(schema.Of(catalogOf(set)), "", "  ")
	return wording.EscapeJSON(text), err
}

// Convert returns a Thinc or spaCy config as TOML of the same meaning, with its
// references and comments. It reads as confection 0.1.5 does. Diagnostics call the text name.
func Convert(name string, text []byte) ([]byte, error) {
	source := &tree.Source{Name: name}
	if _, problem := tomlread.Decode(source, text); problem != nil {
		return nil, errorIn(source, problem)
	}
	var problems diag.List
	converted := thinccfg.Convert(source, &problems)
	if err := errorIn(source, problems...); err != nil {
		return nil, err
	}
	return converted, nil
}
