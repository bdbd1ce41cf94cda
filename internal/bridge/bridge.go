// Package bridge lends private constructors of package config to commands that drive the engine
// themselves, so that config need not export them. Importing config sets the variables.
package bridge

import (
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// Diagnostics returns the problems of the config whose top file is top as a config.Diagnostics, or nil if there are none.
var Diagnostics func(top *tree.Source, problems ...*diag.Problem) error

// Graph returns a *config.Graph that saves and restores the state of blocks. It does not close them.
var Graph func(blocks []*bind.Block) any

// RefuseUnknown returns a config.Option that makes unknown blocks errors, even where the project file allows them.
var RefuseUnknown func() any
