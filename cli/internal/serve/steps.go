package serve

import (
	"fmt"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/runs"
)

// This file has what a mixture and a sampled run share: a place in either is a step of its run.

// stepParams name an object and a place in its steps. Each method reads the fields that it needs.
type stepParams struct {
	pathParams
	Step       int64  `json:"step"`
	Rank       int    `json:"rank"`
	WorldSize  int    `json:"world_size"`
	End        int64  `json:"end"`
	State      string `json:"state"`
	WantsNotes bool   `json:"wants_notes"`
}

type stepsDescription struct {
	// Run has no path if a mixture made its run by itself.
	Run *runFacts `json:"run"`
	// Sources are those of a mixture or of weighted data.
	Sources []mixtures.Source `json:"sources"`
	batchFacts
}

func describeSteps(c *loaded, p pathParams) (*stepsDescription, error) {
	object, err := objectAt[any](c, p.Path)
	if err != nil {
		return nil, err
	}
	switch object := object.(type) {
	case mixtures.Mixture:
		return &stepsDescription{Run: c.factsOf(object.Run()), Sources: object.Sources(), batchFacts: batchFactsOf(object)}, nil
	case *runs.Run:
		if params, isSampled := object.Params().(runs.SampledV1Params); isSampled {
			described := &stepsDescription{Run: c.factsOf(object), batchFacts: batchFactsOf(params.Sampler)}
			for _, source := range object.Sources() {
				described.Sources = append(described.Sources, mixtures.Source(source))
			}
			return described, nil
		}
	}
	return nil, fmt.Errorf("%s is a run that has no sampler; give the loader a sampler, a mixture or a run of sampled.v1", p.Path)
}

type stepCursor interface {
	registry.Stateful
	MoveTo(step int64) error
	Step() int64
}

// stepCursorAt returns a new cursor for a single rank. Its state is that of any rank.
func stepCursorAt(c *loaded, path string) (stepCursor, error) {
	object, err := objectAt[any](c, path)
	if err != nil {
		return nil, err
	}
	if mixture, ok := object.(mixtures.Mixture); ok {
		return mixtures.NewCursor(mixture, 0, 1)
	}
	run, _ := object.(*runs.Run) // NewCursor refuses nil.
	return runs.NewCursor(run, 0, 1)
}

func saveStep(cursor stepCursor, p stepParams) (string, error) {
	if err := cursor.MoveTo(p.Step); err != nil {
		return "", err
	}
	state, err := cursor.SaveState()
	return string(state), err
}

// restoreStep checks a state, and returns its step.
func restoreStep(cursor stepCursor, p stepParams) (int64, error) {
	commit, err := cursor.PrepareRestore([]byte(p.State))
	if err != nil {
		return 0, withKind(kindState, err)
	}
	commit()
	return cursor.Step(), nil
}
