package engine

import (
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/interpolate"
	"github.com/regimen/regimen/internal/engine/project"
	"github.com/regimen/regimen/internal/engine/typed"
)

// Options is what a config is read with.
type Options struct {
	Set   *catalog.Set
	Files compose.Files
	// Uses are the files to swap in or lay over the config, in order, each as --use spells it.
	Uses []string
	// AllowUnknown passes over blocks whose registry or name is unknown.
	AllowUnknown bool
	// RefuseUnknown keeps a project file from setting AllowUnknown.
	RefuseUnknown bool
	// Projects finds the project file of each config. It is nil if none is to be read.
	Projects *project.Finder
	// Overlays lays a project's overlays over its plain files.
	Overlays bool
	// stepsKeys are the project's keys for the run's length, which count if nothing else tells it.
	stepsKeys []string

	LookupEnv func(name string) (value string, set bool)
	// Steps is the run's length, or else StepsPath is the key that holds it. Both are zero if nothing tells it.
	Steps     int64
	StepsPath string
	// Trial chooses one trial of a sweep, unless it is nil.
	Trial *int64
}

// Composition is the files of a config, read and merged.
type Composition struct {
	options  Options
	composed *compose.Composed
}

// Compose reads the named file, with all that it extends.
func Compose(file string, options Options) *Composition {
	return (&Composition{options, compose.Load(options.Files, file)}).inProject().withUses()
}

// ComposeText is [Compose] for a top file whose text is in memory.
func ComposeText(name string, text []byte, options Options) *Composition {
	return (&Composition{options, compose.Parse(options.Files, name, text)}).inProject().withUses()
}

// withUses applies the uses of the options to c, and returns c.
func (c *Composition) withUses() *Composition {
	c.composed.Use(c.options.Uses, &typed.Preview{Set: c.options.Set, AllowUnknown: c.options.AllowUnknown})
	return c
}

// Resolve applies overrides to a copy of the composition, and resolves its references. It reads no file of the composition again.
func (c *Composition) Resolve(overrides []string) *Config {
	clone := Composition{c.options, c.composed.Clone()}
	return clone.ResolveOnce(overrides)
}

// ResolveOnce is [Composition.Resolve] without the cost of the copy. The composition must not be used again.
func (c *Composition) ResolveOnce(overrides []string) *Config {
	typedIn := make([]compose.Override, len(overrides))
	for i, text := range overrides {
		typedIn[i].Text = text
	}
	return c.ResolveOnceWith(typedIn)
}

// ResolveOnceWith is [Composition.ResolveOnce] for overrides of which some may be exact.
func (c *Composition) ResolveOnceWith(overrides []compose.Override) *Config {
	composed := c.composed
	c.composed = nil
	defaults := &typed.Preview{Set: c.options.Set, AllowUnknown: c.options.AllowUnknown}
	composed.Override(overrides, defaults)

	var config *Config
	if sweep := takeSweep(composed, overrides, c.options); sweep != nil {
		config = sweep.unchosen()
	} else {
		config = resolveOrdinary(composed, c.options)
	}
	if c.options.Trial != nil {
		return config.Trial(*c.options.Trial)
	}
	return config
}

// resolveOrdinary is [resolve] for a config that is no sweep.
func resolveOrdinary(composed *compose.Composed, options Options) *Config {
	var unresolved *compose.Composed
	if composed.Root != nil && mayReadData(composed.Root, options.Set) {
		unresolved = composed.Clone()
		options.LookupEnv = remembering(options.LookupEnv)
	}
	config := resolve(composed, options)
	config.unresolved = unresolved
	if config.root != nil {
		config.problems = append(config.problems, straySweeps(config.root, options)...)
	}
	return config
}

// resolve resolves the references of a composed tree, in place.
func resolve(composed *compose.Composed, options Options) *Config {
	return resolveWith(&bind.Data{}, composed, options)
}

func resolveWith(data *bind.Data, composed *compose.Composed, options Options) *Config {
	defaults := &typed.Preview{Set: options.Set, AllowUnknown: options.AllowUnknown}
	functions := newCaller(options, data)
	resolver := interpolate.Resolver{Defaults: defaults, Functions: functions, LookupEnv: options.LookupEnv}
	usable := composed.Root != nil && composed.WithinLimits() && resolver.Resolve(composed.Root)
	config := &Config{
		Top:      composed.Top,
		Encoding: composed.Encoding,
		options:  options,
		data:     data,
		problems: slices.Concat(composed.AllProblems(), composed.Violations, resolver.Problems, functions.errors()),
		broken:   composed.IsBroken(),
		damaged:  len(composed.Damage) > 0,
		bases:    composed.Bases,
		merges:   composed.Merges,
	}
	config.plainKeys = resolver.PlainKeys
	if usable {
		config.root = composed.Root
	}
	return config
}
