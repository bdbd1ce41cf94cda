// Package trace evaluates schedules and calculators over a run, at the steps that tell its story.
package trace

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/internal/data/textfile"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/schedules"
)

// Score is an evaluation.
type Score struct {
	Step  int64
	Value float64
}

var (
	numbersFirst = regexp.MustCompile(`^\s*"?[0-9][^,;\t\n]*([,;\t])`)
	twoNames     = regexp.MustCompile(`^\s*[^,;\t\n]+([,;\t])[^,;\t\r\n]+`)
)

// ReadScores reads a CSV of step,score, and sorts it. The header may be missing, or have two other names.
func ReadScores(r io.Reader) ([]Score, error) {
	r, err := textfile.NewReader(r)
	if err != nil {
		return nil, &records.Error{Line: 1, Cause: err.Error()}
	}
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, &records.Error{Line: 1, Cause: err.Error()}
	}
	text, addedLines := withHeader(text)
	var scores []Score
	seen := map[int64]bool{}
	options := records.Options{Format: "csv", Fields: []string{"step", "score"}}
	err = records.Read(bytes.NewReader(text), options, func(line int, values []float64) error {
		step, whole := tree.WholeNumber(values[0])
		switch {
		case !whole || step < 0:
			return &records.Error{Line: line, Field: "step", Cause: fmt.Sprintf("%v is not a whole number of at least 0", values[0])}
		case seen[step]:
			return &records.Error{Line: line, Field: "step", Cause: fmt.Sprintf("step %d already has a score", step)}
		case math.IsNaN(values[1]):
			return &records.Error{Line: line, Field: "score", Cause: "the score is NaN"}
		}
		seen[step], scores = true, append(scores, Score{step, values[1]})
		return nil
	})
	if fault, ok := errors.AsType[*records.Error](err); ok {
		fault.Line -= addedLines
	}
	slices.SortFunc(scores, func(a, b Score) int { return cmp.Compare(a.Step, b.Step) })
	return scores, err
}

func withHeader(text []byte) (_ []byte, addedLines int) {
	header := func(delimiter []byte) []byte { return slices.Concat([]byte("step"), delimiter, []byte("score")) }
	if match := numbersFirst.FindSubmatch(text); match != nil {
		return slices.Concat(header(match[1]), []byte("\n"), text), 1
	}
	if match := twoNames.FindSubmatch(text); match != nil && !bytes.Contains(bytes.ToLower(text[:min(len(text), 4096)]), []byte("score")) {
		if rest := text[len(match[0]):]; !bytes.HasPrefix(rest, match[1]) {
			return slices.Concat(header(match[1]), rest), 0
		}
	}
	return text, 0
}

// Player evaluates schedules at rising steps. Each step sees the latest score at or before it.
type Player struct {
	// Names are those of the schedules, for errors.
	Names     []string
	Schedules []schedules.Schedule
	Scores    []Score // those still to come
	progress  schedules.Progress
	values    []float64
}

// At returns each schedule's value, in a slice that it reuses. They are what they would be had every step been asked for.
func (p *Player) At(step int64) ([]float64, error) {
	for ; len(p.Scores) > 0 && p.Scores[0].Step <= step; p.Scores = p.Scores[1:] {
		// A part of a schedule that is in use at any time during a score, and again later, is so at its first step or its last.
		score := p.Scores[0]
		if p.progress.HasScore {
			if _, err := p.evaluate(score.Step - 1); err != nil {
				return nil, err
			}
		}
		p.progress = p.progress.WithScore(score.Step, score.Value)
		if _, err := p.evaluate(score.Step); err != nil {
			return nil, err
		}
	}
	return p.evaluate(step)
}

func (p *Player) evaluate(step int64) ([]float64, error) {
	p.progress.Step, p.values = step, p.values[:0]
	for i, s := range p.Schedules {
		value, err := s.At(p.progress)
		if err == nil && (math.IsNaN(value) || math.IsInf(value, 0)) {
			err = fmt.Errorf("the value at step %d is not finite", step)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Names[i], err)
		}
		p.values = append(p.values, value)
	}
	return p.values, nil
}
