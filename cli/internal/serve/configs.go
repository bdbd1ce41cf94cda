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
	"github.com/regimen/regimen/internal/syntax/expr"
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
	// Text, if it is set, is read in place of the file.
	Text *string `json:"text"`
	// Output is the job's folder, and JobTrial is its number among the trials of a multirun.
	Output   string `json:"output"`
	JobTrial int64  `json:"job_trial"`
	// Offered has the registries in which the client has more components than it has declared.
	Offered []string `json:"offered"`
	// Help asks for a list of the config's groups and keys, and for nothing to be loaded.
	Help bool `json:"help"`
}

type loadResult struct {
	// Config is 0 if one of the next three members is the answer.
	Config int64 `json:"config"`
	// Lacked has the registry and the name of each block that the client is to declare before it asks again.
	Lacked [][2]string `json:"lacked"`
	Help   string      `json:"help"`
	// Trials is the number of trials of a sweep, of which none was chosen.
	Trials int64 `json:"trials"`

	// Choices has the chosen parts of each group.
	Choices  map[string][]string `json:"choices"`
	Snapshot *compose.Snapshot   `json:"snapshot"`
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
		Set: set, Uses: p.Uses, Overrides: p.Overrides, Trial: p.Trial, Job: expr.Job{Output: p.Output, Trial: p.JobTrial},
		Files: compose.Files{Snapshot: &p.Snapshot}, LookupEnv: lookupEnv, ChangedEnv: p.ChangedEnv,
	}}
	if p.Project {
		options.Projects = &project.Finder{}
	}
	var resolved *engine.Config
	if p.Text != nil {
		resolved = workspace.Parse(p.File, []byte(*p.Text), options)
	} else {
		resolved = workspace.Load(p.File, options)
	}
	result.Lacked = lackedBy(resolved, p.Offered)
	result.Trials, _ = resolved.Trials()
	if p.Help && resolved.Root() != nil {
		result.Help = helpOf(resolved)
	}
	if result.Lacked != nil || result.Trials > 0 || result.Help != "" {
		return result, nil
	}
	given := map[string]any{}
	for path, sizes := range p.Sizes {
		if given[path], err = sizes.dataset(); err != nil {
			return nil, fmt.Errorf("the sizes of %s: %w", wording.Brief(path), err)
		}
	}
	checked := resolved.Check().WithData(context.Background(), given)
	if err := checked.Err(); err != nil {
		return nil, err
	}
	result.Choices = choicesOf(resolved)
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
		set, err := declaredIn(catalog.Default, declarations)
		if err != nil {
			return nil, err
		}
		s.declarations = declarations
		s.declared = set
	}
	return s.declared, nil
}

// declaredIn returns a copy of a set with the client's declarations.
func declaredIn(set *catalog.Set, declarations string) (*catalog.Set, error) {
	source := &tree.Source{Name: "<Python components>", Text: declarations}
	root, problem := tomlread.Document(source)
	if problem != nil {
		return nil, diag.Error(source, problem)
	}
	set = set.Clone()
	return set, diag.Error(source, declare.OwnInto(set, root)...)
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
