package engine

import (
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/interpolate"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/syntax/expr"
)

// Options is what a config is read with.
type Options struct {
	Set   *catalog.Set
	Files compose.Files
	// Uses are the files to swap in or lay over the config, in order, each as --use spells it.
	Uses []string
	// Overrides are applied after the uses, in order.
	Overrides []compose.Override
	// Parts are chosen in their groups, whatever else chooses there.
	Parts []compose.Part
	// Job is the job that the config is loaded for. A trial of a sweep has its own number, unless this one is not 0.
	Job expr.Job
	// AllowUnknown passes over blocks whose registry or name is unknown.
	AllowUnknown bool
	LookupEnv    func(name string) (value string, set bool)
	// ChangedEnv has the variables that no longer have the values that the config was first loaded with.
	// Only what depends on one of them cannot be built.
	ChangedEnv []string
	// Steps is the run's length, or else StepsPath is the key that holds it. Both are zero if nothing tells it.
	Steps     int64
	StepsPath string
	// StepsKeys are keys that may hold the run's length. They count if nothing else tells it.
	StepsKeys []string
	// Trial chooses one trial of a sweep, unless it is nil.
	Trial *int64
	// Sample has only a sample of a large sweep's trials checked.
	Sample bool
}

func (o Options) request(settings []compose.Setting) compose.Request {
	return compose.Request{Uses: o.Uses, Overrides: o.Overrides, Settings: settings, Parts: o.Parts}
}

func (o Options) preview() *typed.Preview {
	return &typed.Preview{Set: o.Set, AllowUnknown: o.AllowUnknown}
}

// Resolve applies the choices, the uses and the overrides to composed files, which it takes over, and resolves their references.
func Resolve(composed *compose.Composed, options Options) *Config {
	var unchosen *compose.Composed
	if composed.HasGroupKeys || len(options.Uses) > 0 {
		unchosen = composed.Clone()
	}
	composed.Apply(options.request(nil), options.preview())

	var config *Config
	if sweep := takeSweep(composed, options); sweep != nil {
		sweep.keepIfItChooses(unchosen)
		config = sweep.unchosen()
	} else {
		config = resolveOrdinary(composed, options)
	}
	if options.Trial != nil {
		return config.Trial(*options.Trial)
	}
	return config
}

// resolveOrdinary is [resolve] for a config that is no sweep.
func resolveOrdinary(composed *compose.Composed, options Options) *Config {
	composed.MakeCopies(options.preview())
	var unresolved *compose.Composed
	if composed.Root != nil && mayReadData(composed.Root, options.Set) {
		unresolved = composed.Clone()
		options.LookupEnv = remembering(options.LookupEnv)
	}
	config := resolveWith(&bind.Data{}, composed, options)
	config.unresolved = unresolved
	if config.root != nil {
		config.problems = append(config.problems, straySweeps(config.root, options)...)
	}
	return config
}

// resolve finishes a composed tree and resolves its references, in place.
func resolve(composed *compose.Composed, options Options) *Config {
	composed.MakeCopies(options.preview())
	return resolveWith(&bind.Data{}, composed, options)
}

func resolveWith(data *bind.Data, composed *compose.Composed, options Options) *Config {
	composed.Translate()
	defaults := options.preview()
	functions := newCaller(options, data)
	resolver := interpolate.Resolver{Defaults: defaults, Functions: functions, LookupEnv: options.LookupEnv, ForJob: options.Job}
	resolver.ChangedEnv, data.AwaitsVariables = options.ChangedEnv, len(options.ChangedEnv) > 0
	usable := composed.Root != nil && composed.WithinLimits() && resolver.Resolve(composed.Root)
	config := &Config{
		Top:      composed.Top,
		Encoding: composed.Encoding,
		options:  options,
		data:     data,
		problems: slices.Concat(composed.AllProblems(), composed.Violations, resolver.Problems, functions.errors()),
		broken:   composed.IsBroken(),
		damaged:  len(composed.Damage) > 0,
		Bases:    composed.Bases,
		Groups:   composed.Groups,
		merges:   composed.Merges,

		HasGroupKeys: composed.HasGroupKeys,
	}
	config.plainKeys = resolver.PlainKeys
	if usable {
		config.root = composed.Root
	}
	return config
}
