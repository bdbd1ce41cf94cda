package serve

import (
	"context"
	"errors"
	"fmt"

	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/catalog/declare"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/internal/workspace"
	"github.com/regimen/regimen/internal/workspace/project"
	"github.com/regimen/regimen/schedules/microbatches"
)

// loaded is a config that has passed its checks, with the objects that have been built from it.
type loaded struct {
	// checked owns the objects, so that each block is built once.
	checked *engine.Checked
	// unscoredBlocks is nil until [loaded.unscored] has made it.
	unscoredBlocks *engine.Checked
	objects        map[objectKey]any
	// hasChangedEnv is set if some values await a variable.
	hasChangedEnv bool
	// The keys of these three are key paths. A schedule that has had no score is not among the scores.
	schedules map[string]*servedSchedule
	scores    map[string]latestScore
	ramps     map[string]*microbatches.Ramp
	// prepared has the prepared samplers by handle.
	prepared     map[int64]*preparedSampler
	lastPrepared int64
}

type loadParams struct {
	File      string             `json:"file"`
	Uses      []string           `json:"use"`
	Overrides []compose.Override `json:"overrides"`
	Env       map[string]string  `json:"env"`
	// ChangedEnv has the variables of a copy that differ from its original's. What depends on one is refused.
	ChangedEnv []string `json:"changed_env"`
	// Snapshot needs only its working directory. Files that it lacks are read.
	Snapshot compose.Snapshot `json:"snapshot"`
	// Declarations is the text of a file that declares the client's own components.
	Declarations string `json:"declarations"`
	// Project asks for the project file to be applied.
	Project bool `json:"project"`
	// Trial chooses one trial of a sweep. It is nil for any other config.
	Trial *int64 `json:"trial"`
	// Sizes has the sizes that the client gives, by the key path of the block that stands for them.
	Sizes map[string]givenSizes `json:"sizes"`
	// Lint asks for the warnings.
	Lint bool `json:"lint"`
}

type loadResult struct {
	Config   int64             `json:"config"`
	Snapshot *compose.Snapshot `json:"snapshot"`
	// Overrides mean what those of the request do, without the ones that later ones have made needless.
	Overrides []compose.Override `json:"overrides"`
	// EnvRead has the names of the variables that the config asked for.
	EnvRead  []string `json:"env_read"`
	Warnings reported `json:"warnings"`
}

func load(s *session, p loadParams) (*loadResult, error) {
	set, err := s.setWith(p.Declarations)
	if err != nil {
		return nil, err
	}
	result := &loadResult{Snapshot: &p.Snapshot, EnvRead: []string{}}
	lookupEnv := func(name string) (string, bool) {
		name = envName(name)
		result.EnvRead = append(result.EnvRead, name)
		value, isSet := p.Env[name]
		return value, isSet
	}
	options := workspace.Options{Options: engine.Options{
		Set: set, Uses: p.Uses, Overrides: p.Overrides, Trial: p.Trial,
		Files: compose.Files{Snapshot: &p.Snapshot}, LookupEnv: lookupEnv, ChangedEnv: p.ChangedEnv,
	}}
	if p.Project {
		options.Projects = &project.Finder{}
	}
	resolved := workspace.Load(p.File, options)
	if count, _ := resolved.Trials(); count > 0 {
		return nil, fmt.Errorf("%s is a sweep; choose one of its trials with trial=N, from 0 to %d", p.File, count-1)
	}
	given := map[string]any{}
	for path, sizes := range p.Sizes {
		if given[path], err = sizes.decode(); err != nil {
			return nil, fmt.Errorf("the sizes of %s: %w", wording.Brief(path), err)
		}
	}
	checked := resolved.Check().WithData(context.Background(), given)
	if err := checked.Err(); err != nil {
		return nil, err
	}
	result.Overrides = withoutSuperseded(p.Overrides)
	if p.Lint {
		result.Warnings = reported(checked.Lint())
	}
	s.lastHandle++
	s.configs[s.lastHandle] = &loaded{
		checked: checked, objects: map[objectKey]any{}, prepared: map[int64]*preparedSampler{},
		hasChangedEnv: len(p.ChangedEnv) > 0,
		schedules:     map[string]*servedSchedule{}, scores: map[string]latestScore{}, ramps: map[string]*microbatches.Ramp{},
	}
	result.Config = s.lastHandle
	return result, nil
}

// setWith returns the components of this binary with those that the client declares.
// A client's declarations seldom change, so the last set is used again.
func (s *session) setWith(declarations string) (*catalog.Set, error) {
	if declarations == "" {
		return catalog.Default, nil
	}
	if declarations != s.declarations {
		source := &tree.Source{Name: "<Python components>", Text: declarations}
		root, problem := tomlread.Document(source)
		if problem != nil {
			return nil, diag.Error(source, problem)
		}
		set := catalog.Default.Clone()
		if err := diag.Error(source, declare.OwnInto(set, root)...); err != nil {
			return nil, err
		}
		s.declarations = declarations
		s.declared = set
	}
	return s.declared, nil
}

type handleParams struct {
	Config int64 `json:"config"`
}

func (s *session) config(p handleParams) (*loaded, error) {
	c := s.configs[p.Config]
	if c == nil {
		return nil, fmt.Errorf("no open config has the handle %d", p.Config)
	}
	return c, nil
}

func closeConfig(s *session, p handleParams) (nothing, error) {
	c, err := s.config(p)
	if err != nil {
		return nothing{}, err
	}
	delete(s.configs, p.Config)
	return nothing{}, c.close()
}

func (c *loaded) close() error {
	err := bind.Close(c.checked.Blocks())
	if c.unscoredBlocks != nil {
		err = errors.Join(err, bind.Close(c.unscoredBlocks.Blocks()))
	}
	return err
}
