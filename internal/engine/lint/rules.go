// Package lint is the stage that finds configs which build, and still waste the run.
//
// A [Rule] judges the config as a whole. For the blocks, lint knows no component. It asks each built object that is a
// [registry.Linter] for its warnings, and tells it its span: the steps that the object will be asked for. An outermost
// block's span is the whole run. An object that wraps another, as a sequence does its parts, says what the inner span is.
package lint

import (
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Rule is one warning about a config as a whole. Its code and its summary are as in a [diag.Rule].
type Rule struct {
	Code, Summary string
	Check         func(*Pass)
}

var rules = []Rule{lengthMismatch, nearMiss, implausibleSize, batchMismatch}

func init() {
	for _, rule := range rules {
		diag.DefineWarning(rule.Code, rule.Summary)
	}
}

// Pass is one look of the rules at a config that has been checked.
type Pass struct {
	Root   *typed.Value
	Binder *bind.Binder
	// Merges has the layers of each table that was merged.
	Merges [][]*tree.Node
	// Length is the length to judge by, and OwnLength is that of the config's run block.
	Length, OwnLength Length

	code     string // of the rule that is running
	warnings diag.List
}

// Length is how long a run is.
type Length struct {
	// Steps is 0 if nothing tells the length.
	Steps int64
	// Epoch is the steps of one epoch, or 0.
	Epoch int64
	// From is the key or the block that told it, if one did.
	From *tree.Node
}

// Warnings returns what the components and the rules find.
func (p *Pass) Warnings() diag.List {
	for _, rule := range rules {
		p.code = rule.Code
		rule.Check(p)
	}
	return append(p.warnings, Components(p.Binder, p.Length)...)
}

// warn reports a warning of the running rule, at a key and its value.
func (p *Pass) warn(n *tree.Node, format string, args ...any) *diag.Diagnostic {
	return p.warnings.Add(diag.AtValue(n, p.code, format, args...)).AsWarning()
}
