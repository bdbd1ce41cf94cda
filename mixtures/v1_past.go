package mixtures

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/mixing"
	"github.com/regimen/regimen/internal/state/statejson"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// past is all that decides the stream of a [v1] before some position.
type past struct {
	Seed    int64 `json:"seed"`
	Shuffle bool  `json:"shuffle"`
	// Sizes has the sources that have a weight in one of the stages.
	Sizes map[string]int64 `json:"sizes"`
	// Stages has those that draw something before the position. One that starts at the position itself may still change.
	Stages []pastStage  `json:"stages"`
	Skips  mixing.Skips `json:"skips,omitzero"`
}

type pastStage struct {
	Start   int64              `json:"start"`
	Weights map[string]float64 `json:"weights"`
}

// UnmarshalJSON reads a stage as strictly as the rest of the state, so that a start that is missing does not pass for 0.
func (s *pastStage) UnmarshalJSON(data []byte) error {
	type fields pastStage
	return statejson.Decode(data, (*fields)(s))
}

func (m *v1) pastBefore(position int64) past {
	p := past{Seed: m.p.Seed, Shuffle: m.p.Shuffle, Sizes: map[string]int64{}, Stages: []pastStage{}}
	for i, stage := range m.stages {
		if stage.start >= position || m.isOverruled(i) {
			continue
		}
		p.Stages = append(p.Stages, pastStage{Start: stage.start, Weights: m.weightsOf(stage)})
		for _, share := range stage.shares {
			source := m.sources[share.source]
			p.Sizes[source.Name] = source.Samples
		}
	}
	return p
}

// weightsOf returns a stage's positive weights by name.
func (m *v1) weightsOf(s stage) map[string]float64 {
	weights := make(map[string]float64, len(s.shares))
	for _, share := range s.shares {
		weights[m.sources[share.source].Name] = share.weight
	}
	return weights
}

// Past implements [Resumable].
func (m *v1) Past(step int64) ([]byte, error) {
	position, err := m.p.Run.Samples(step)
	if err != nil {
		return nil, err
	}
	past := m.pastBefore(position)
	past.Skips = mixing.Skips(m.p.Skips).Before(step)
	return json.Marshal(past)
}

// CheckPast implements [Resumable].
func (m *v1) CheckPast(step int64, state []byte) error {
	var saved past
	if err := statejson.Decode(state, &saved); err != nil {
		return err
	}
	position, err := m.p.Run.Samples(step)
	if err != nil {
		return err
	}
	var differences []string
	if saved.Seed != m.p.Seed {
		differences = append(differences, fmt.Sprintf("seed was %d and is %d; put it back, since it cannot change during a run", saved.Seed, m.p.Seed))
	}
	if saved.Shuffle != m.p.Shuffle {
		differences = append(differences, fmt.Sprintf("shuffle was %t and is %t; put it back, since it cannot change during a run", saved.Shuffle, m.p.Shuffle))
	}
	differences = append(differences, m.sizeDifferences(saved.Sizes)...)
	if difference := stageDifference(saved.Stages, m.pastBefore(position).Stages); difference != "" {
		wanted := m.weightsOf(m.stages[m.stageAt(position)])
		differences = append(differences, fmt.Sprintf("%s, and to change the weights from this step on, add to stages: { steps = %d, weights = %s }",
			difference, step, inlineTable(wanted)))
	}
	if err := mixing.Skips(m.p.Skips).CheckPast(step, saved.Skips); err != nil {
		differences = append(differences, err.Error())
	}
	if len(differences) == 0 {
		return nil
	}
	return fmt.Errorf("the cursor was saved at step %d with another mixture: %s", step, strings.Join(differences, "; also, "))
}

// sizeDifferences names the saved sources that are gone, and those that have another size.
func (m *v1) sizeDifferences(saved map[string]int64) (differences []string) {
	var gone, resized []string
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		source, exists := m.p.Sources[name]
		switch {
		case !exists:
			gone = append(gone, fmt.Sprintf("%s (samples = %d)", mixing.SourcePath(name), saved[name]))
		case source.Samples != saved[name]:
			resized = append(resized, fmt.Sprintf("%s.samples was %d and is %d", mixing.SourcePath(name), saved[name], source.Samples))
		}
	}
	if len(gone) > 0 {
		differences = append(differences, "it lacks "+wording.List(gone, "and")+"; keep a source that has had a weight, and leave it out of a later stage")
	}
	if len(resized) > 0 {
		differences = append(differences, wording.List(resized, "and")+"; put back the size, and add other data as a new source that has no weight before this step")
	}
	return differences
}

// stageDifference names the first stage that differs, and says how to put it back. It is empty if none does.
func stageDifference(saved, current []pastStage) string {
	for i := range max(len(saved), len(current)) {
		switch {
		case i == len(saved) || i < len(current) && current[i].Start < saved[i].Start:
			return fmt.Sprintf("a stage begins after %d samples, where none did; put back the stages as they were (%s)", current[i].Start, describeStages(saved))
		case i == len(current) || current[i].Start > saved[i].Start:
			return fmt.Sprintf("a stage began after %d samples, where none does; put back the stages as they were (%s)", saved[i].Start, describeStages(saved))
		case !maps.Equal(saved[i].Weights, current[i].Weights):
			return weightDifference(saved[i], current[i])
		}
	}
	return ""
}

// describeStages tells where the stages began, other than the one of the sources' own weights.
func describeStages(stages []pastStage) string {
	var starts []string
	for _, stage := range stages {
		if stage.Start > 0 {
			starts = append(starts, fmt.Sprintf("samples = %d", stage.Start))
		}
	}
	if len(starts) == 0 {
		return "none had begun"
	}
	return "they began at " + wording.List(starts, "and")
}

func weightDifference(saved, current pastStage) string {
	either := maps.Clone(current.Weights)
	maps.Copy(either, saved.Weights)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(either)) {
		if saved.Weights[name] != current.Weights[name] {
			changes = append(changes, fmt.Sprintf("the weight of %s was %v and is %v", tree.FormatKey(name), saved.Weights[name], current.Weights[name]))
		}
	}
	where := "at the run's start"
	if saved.Start > 0 {
		where = fmt.Sprintf("in the stage that began after %d samples", saved.Start)
	}
	return fmt.Sprintf("%s, %s; put back the weights as they were", where, wording.List(changes, "and"))
}

// inlineTable returns weights as TOML that reads back as the same numbers.
func inlineTable(weights map[string]float64) string {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(weights)) {
		entries = append(entries, fmt.Sprintf("%s = %v", tree.FormatKey(name), weights[name]))
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}
