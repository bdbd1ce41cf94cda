// Package config turns a TOML file into validated, running objects.
//
// [Load] reads a file with those that it extends, applies overrides and resolves
// references. [Config.Resolve] then fills a struct of yours: its components are
// built, and its plain settings are checked by the same tags as a component's
// parameters (see package registry). Import the packages whose components the
// config names; this one knows none.
//
// Mistakes in a config come all at once, as [Diagnostics].
package config

import (
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/interpolate"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording/suggest"
)

// Config is a loaded config. It never changes, and is safe for concurrent use.
type Config struct {
	settings
	top      *tree.Source
	encoding textfile.Encoding
	root     *tree.Node // nil if loading got nowhere
	// problems are those of the stages before checking. They wait to be reported together with the rest.
	problems diag.List
	// broken is set if a file could not be read, so that anything may be missing.
	broken   bool
	extended []string
	overlays [][]*tree.Node
}

// Load reads the config in a file.
//
// It fails only if the files cannot be read and merged, or grow past a limit. Other
// mistakes wait for [Config.Check], [Config.Resolve] or another method, so that
// they are reported together with those that only the caller's struct can show.
func Load(file string, options ...Option) (*Config, error) {
	return load(options, func(l *compose.Loader) *tree.Node { return l.Load(file) }).orError()
}

// Parse is [Load] for text that is in memory. Diagnostics call it name, and its relative paths start at the folder of name.
func Parse(name string, text []byte, options ...Option) (*Config, error) {
	return load(options, func(l *compose.Loader) *tree.Node { return l.Parse(name, text) }).orError()
}

func load(options []Option, read func(*compose.Loader) *tree.Node) *Config {
	c := &Config{settings: newSettings(options)}
	loader := &compose.Loader{FS: c.fsys}
	root := read(loader)
	for i := 0; root != nil && i < len(c.overrides); i++ {
		loader.Override(root, c.overrides[i], c.set)
	}
	resolver := interpolate.Resolver{Set: c.set, AllowUnknown: c.allowUnknown, LookupEnv: c.lookupEnv}
	if root != nil && loader.WithinLimits(root) && resolver.Resolve(root) {
		c.root = root
	}
	c.broken = slices.ContainsFunc(loader.Problems, func(p *diag.Problem) bool { return p.Code != diag.BadOverride })
	c.top, c.encoding, c.extended, c.overlays = loader.Top, loader.Encoding, loader.Extended(), loader.Overlays()
	c.problems = append(loader.Problems, resolver.Problems...)
	return c
}

func (c *Config) orError() (*Config, error) {
	if c.broken || c.root == nil {
		return nil, c.Check()
	}
	return c, nil
}

// Check returns the config's errors as [Diagnostics], or nil. It opens no data, and runs only pure constructors.
func (c *Config) Check() error { return c.errorOf(c.check().Problems) }

func (c *Config) check() *bind.Binder {
	b := &bind.Binder{Set: c.set, AllowUnknown: c.allowUnknown, Problems: c.problems[:len(c.problems):len(c.problems)]}
	if c.root != nil {
		b.Check(c.root)
	}
	return b
}

// errorOf returns the errors among problems as [Diagnostics], or nil.
func (c *Config) errorOf(problems diag.List) error {
	if !problems.HasErrors() {
		return nil
	}
	var r report
	r.add(c.top, problems.Without(func(p *diag.Problem) bool { return p.Warning || p.Incomplete && c.broken }))
	return r.diagnostics()
}

// find returns the node at a key path. The problem points at the top of the file.
func (c *Config) find(path string) (*tree.Node, *diag.Problem) {
	segments, err := tree.ParsePath(path)
	if err != nil {
		return nil, diag.In(c.top, tree.Span{}, diag.BadReference, "%v", err)
	}
	n := c.root
	for i, segment := range segments {
		child := n.Child(segment)
		if entry := c.set.EntryOf(n); entry != nil && entry.Params.Field(segment) != nil && (child == nil || child.Kind == tree.Null) {
			child = entry.Params.Field(segment).StandIn(n.Def())
		}
		if n.Kind == tree.Invalid {
			break
		}
		if child == nil {
			problem := diag.In(c.top, tree.Span{}, diag.DanglingReference, "the config has no key %s", path)
			if nearest, ok := suggest.Nearest(segment, n.Keys()); ok {
				problem.Hint = fmt.Sprintf("did you mean %s?", tree.FormatPath(slices.Concat(segments[:i], []string{nearest}, segments[i+1:])))
			}
			problem.Path, problem.Incomplete = path, true
			return nil, problem
		}
		n = child
	}
	return n, nil
}
