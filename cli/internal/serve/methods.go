package serve

import (
	"encoding/json"
	"fmt"

	"github.com/regimen/regimen/runs"
)

type method = func(*session, json.RawMessage) (any, error)

var methods = map[string]method{
	"hello": withParams(hello),
	"load":  withParams(load),
	"close": withParams(closeConfig),

	"values":      ofConfig(values),
	"toml":        ofConfig(tomlOf),
	"fingerprint": ofConfig(fingerprint),
	"lint":        ofConfig(lint),
	"build":       ofConfig(build),
	"recipe":      ofConfig(recipeAt),
	"save":        ofConfig(save),
	"restore":     ofConfig(restore),
	"unscored":    ofConfig(unscoredState),
	"job.runs":    ofConfig(listRuns),
	"job.lint":    ofConfig(lintForJob),

	"schedule.describe": ofObject(scheduleAt, describeSchedule),
	"schedule.values":   ofObject(scheduleAt, scheduleValues),
	"schedule.observe":  ofObject(scheduleAt, observeScore),
	"schedule.uncut":    ofObject(uncutScheduleAt, uncutValue),
	"schedule.peak":     ofObject(uncutScheduleAt, peakValue),

	"run.steps":               ofObject(objectAt, runSteps),
	"run.step_at":             ofObject(objectAt, runStepAt),
	"run.samples":             runColumn((*runs.Run).Samples),
	"run.tokens":              runColumn((*runs.Run).Tokens),
	"run.epochs":              runColumn((*runs.Run).Epochs),
	"run.batches":             runColumn((*runs.Run).Batch),
	"run.microbatches":        ofObject(objectAt, runMicrobatches),
	"calculator.microbatches": ofConfig(calculatorMicrobatches),
	"calculator.stage":        ofObject(objectAt, calculatorStage),

	"dataset.count":        ofConfig(countDataset),
	"sampler.prepare":      ofConfig(prepareSampler),
	"sampler.describe":     ofPlace(describePlace),
	"sampler.batches":      ofPlace(batchesAt),
	"sampler.save":         ofPlace(saveAt),
	"sampler.from_adapter": ofConfig(fromAdapter),

	"steps.describe": ofConfig(describeSteps),
	"steps.save":     ofObject(stepCursorAt, saveStep),
	"steps.restore":  ofObject(stepCursorAt, restoreStep),
	"sampled.steps":  ofObject(objectAt, sampledSteps),
	"mixture.steps":  ofObject(objectAt, mixtureSteps),
	"mixture.count":  ofObject(objectAt, countMicrobatches),
	"mixture.splits": ofObject(objectAt, listSplits),
}

// withParams has the parameters of a request fill a P.
func withParams[T, P, R any](run func(T, P) (R, error)) func(T, json.RawMessage) (any, error) {
	return func(receiver T, raw json.RawMessage) (any, error) {
		var params P
		if err := json.Unmarshal(raw, &params); err != nil {
			return nil, err
		}
		return run(receiver, params)
	}
}

// ofConfig makes a method of one config. Its handle is the parameter "config", which P need not have.
func ofConfig[P, R any](run func(*loaded, P) (R, error)) method {
	return func(s *session, raw json.RawMessage) (any, error) {
		var handle handleParams
		if err := json.Unmarshal(raw, &handle); err != nil {
			return nil, err
		}
		c, err := s.config(handle)
		if err != nil {
			return nil, err
		}
		return withParams(run)(c, raw)
	}
}

// ofObject makes a method of what find gives for the parameter "path".
func ofObject[T any, P interface{ keyPath() string }, R any](
	find func(*loaded, string) (T, error), run func(T, P) (R, error),
) method {
	return ofConfig(func(c *loaded, p P) (any, error) {
		object, err := find(c, p.keyPath())
		if err != nil {
			return nil, err
		}
		return run(object, p)
	})
}

// nothing is the parameters, or the result, of a method that has none.
type nothing struct{}

// pathParams names a value or an object of a config.
type pathParams struct {
	Path string `json:"path"`
}

func (p pathParams) keyPath() string { return p.Path }

type greeting struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
}

func hello(s *session, client greeting) (greeting, error) {
	if client.Protocol != protocol {
		err := fmt.Errorf("regimen %s speaks protocol %d, and its caller speaks %d", s.version, protocol, client.Protocol)
		return greeting{}, withKind(kindProtocol, err)
	}
	return greeting{Protocol: protocol, Version: s.version}, nil
}
