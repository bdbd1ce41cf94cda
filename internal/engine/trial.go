package engine

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/export"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// trial says which trial of a sweep a config is.
type trial struct {
	number int64
	// settings are sorted by path.
	settings []compose.Setting
}

// IsSweep reports whether the config is a sweep of which no trial is chosen. A trial is an ordinary config.
func (c *Config) IsSweep() bool { return c.sweep != nil }

// Trials returns the number of trials of a sweep, or else the errors of its block. Any other config has none.
func (c *Config) Trials() (int64, error) {
	count, problems := c.trials()
	return count, diag.Error(c.Top, problems...)
}

func (c *Config) trials() (int64, diag.List) {
	switch {
	case c.sweep == nil:
		return 0, nil
	case c.sweep.object == nil:
		return 0, c.errorsAmong(nil)
	}
	return c.sweep.object.Trials(), nil
}

// Trial returns trial n of a sweep. If there is no such trial, the result is not whole, and its errors say why.
func (c *Config) Trial(n int64) *Config {
	count, problems := c.trials()
	switch {
	case c.sweep == nil && !c.IsWhole():
		return c
	case c.sweep == nil:
		problems.Add(diag.In(c.Top, tree.Span{}, diag.BadValue, "there is no trial %d, since the config is no sweep", n))
	case len(problems) > 0:
	case n < 0 || n >= count:
		problems.Add(diag.AtValue(c.sweep.marker, diag.BadValue, "there is no trial %d: the sweep's trials are 0 to %d", n, count-1))
	default:
		return c.sweep.trial(n)
	}
	return &Config{Top: c.Top, Encoding: c.Encoding, options: c.options, problems: problems, Bases: c.Bases, Groups: c.Groups}
}

// IsTrial reports whether the config is one trial of a sweep.
func (c *Config) IsTrial() bool { return c.trial != nil }

// TrialValue is a value that a trial gives a key.
type TrialValue struct {
	// Path is the key path, as the sweep spells it.
	Path string
	// TOML and JSON are the value on one line, with its files merged in and its references as they are written.
	TOML string
	JSON json.RawMessage
}

// TrialValues returns the values that a trial sets, sorted by path. It returns nil for any other config.
func (c *Config) TrialValues() []TrialValue {
	if c.trial == nil {
		return nil
	}
	values := make([]TrialValue, len(c.trial.settings))
	for i, s := range c.trial.settings {
		values[i] = TrialValue{Path: s.Path, TOML: s.Value.Unresolved(), JSON: export.UnresolvedJSON(s.Value)}
	}
	return values
}

// TrialOrigins returns where the sweep writes each key path and each value that a trial sets.
func (c *Config) TrialOrigins() (origins []tree.Origin) {
	if c.trial == nil {
		return nil
	}
	for _, s := range c.trial.settings {
		path := s.PathOrigin
		path.Value = path.Key // The value there may be an axis, with the values of other trials.
		origins = appendOrigins(append(origins, path), s.Value, path.Source)
	}
	return origins
}

// appendOrigins leaves out what n has from other files, which the rest of the config may extend too.
func appendOrigins(origins []tree.Origin, n *tree.Node, source *tree.Source) []tree.Origin {
	if n.Origin.Source == source {
		origins = append(origins, n.Origin)
	}
	for _, item := range n.Items {
		origins = appendOrigins(origins, item, source)
	}
	return origins
}

// unchosen returns the config of the sweep itself. Its keys can be looked up, but it cannot be built or exported.
func (s *sweep) unchosen() *Config {
	config := resolve(s.base.Clone(), s.options)
	config.sweep = s
	config.problems = slices.Concat(s.base.AllProblems(), s.problems)
	if s.object != nil {
		problem := diag.AtValue(s.marker, diag.BadValue, "%v", ErrTrialNotChosen)
		problem.Err = ErrTrialNotChosen
		config.problems.Add(problem).WithHint("choose one with --trial N, where N is from 0 to " + tree.ScalarText(s.object.Trials()-1))
	}
	return config
}

func (s *sweep) trial(n int64) *Config {
	var problems diag.List
	var settings []compose.Setting
	values, problem := s.valuesOf(n)
	if problem != nil {
		problems.Add(problem)
	}
	for path, value := range values {
		setting := s.newSetting(path, catalog.NodeOf(value))
		if len(setting.Segments) == 0 {
			origin := setting.PathOrigin
			problems.Add(diag.In(origin.Source, origin.Key, diag.BadOverride, "the sweep sets %q, which is not a key path", path))
			continue
		}
		settings = append(settings, setting)
	}
	// In this order a table is set before the keys in it, and a block's name before its parameters.
	slices.SortFunc(settings, func(a, b compose.Setting) int {
		return cmp.Or(slices.Compare(a.Segments, b.Segments), cmp.Compare(a.Path, b.Path))
	})
	composed := s.startOf(settings)
	composed.Problems = append(composed.Problems, problems...)
	composed.Set(settings, s.options.preview())
	slices.SortFunc(settings, func(a, b compose.Setting) int { return cmp.Compare(a.Path, b.Path) })

	options := s.options
	options.Job.Trial = cmp.Or(options.Job.Trial, n)
	config := resolveOrdinary(composed, options)
	config.trial = &trial{number: n, settings: settings}
	return config
}

// valuesOf asks the sweep's object for a trial, and turns a panic in a plugin's code into a problem.
func (s *sweep) valuesOf(n int64) (values map[string]registry.Value, problem *diag.Diagnostic) {
	defer func() {
		if cause := recover(); cause != nil {
			problem = diag.AtValue(s.marker, diag.BuildFailed, "the sweep panicked: %v", cause)
		}
	}()
	return s.object.Trial(n), nil
}

func (s *sweep) newSetting(path string, value *tree.Node) compose.Setting {
	segments, _ := tree.ParsePath(path) // A bad path has no segments.
	setting := compose.Setting{Path: path, Segments: segments, PathOrigin: s.originOf(path, value), Value: value}
	if value.Origin.Source == nil {
		// A value that the sweep computed counts as written where the sweep names its path.
		setting.Value = value.Clone()
		setting.Value.SetOrigin(setting.PathOrigin)
	}
	return setting
}

// attribute returns problems that name the trial. With no trial, it returns them as they are.
func (t *trial) attribute(problems diag.List) diag.List {
	if t == nil {
		return problems
	}
	attributed := make(diag.List, len(problems))
	for i, p := range problems {
		own := *p // Trials share the problems of their base.
		own.Trial = &t.number
		if !own.Warning {
			t.moveToValue(&own)
		}
		attributed[i] = &own
	}
	return attributed
}

// moveToValue moves an error to the trial's value that has a part in it, such as one that a reference passed on.
func (t *trial) moveToValue(p *diag.Diagnostic) {
	if t.wrote(p.Source, p.Span) || p.Source == nil {
		return
	}
	i := slices.IndexFunc(p.Related, func(r diag.Related) bool { return t.wrote(r.Source, r.Span) })
	if i < 0 {
		return
	}
	value := p.Related[i]
	p.Related = slices.Clone(p.Related)
	p.Related[i] = diag.Related{Source: p.Source, Span: p.Span, Message: "the trial's value causes the mistake here"}
	p.Source = value.Source
	p.Span = value.Span
}

// wrote reports whether a place lies in one of the trial's values.
func (t *trial) wrote(source *tree.Source, span tree.Span) bool {
	return slices.ContainsFunc(t.settings, func(s compose.Setting) bool {
		whole := s.Value.Origin.Whole()
		return source == s.Value.Origin.Source && whole.Start <= span.Start && span.End <= whole.End
	})
}
