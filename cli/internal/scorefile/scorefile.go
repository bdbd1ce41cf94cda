// Package scorefile reads the file that --scores names: a run's evaluations, as a table of steps and scores.
// The table may be written by hand, or be the CSV export of TensorBoard, W&B or Lightning.
package scorefile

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
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/schedules"
)

// Options settle what a file leaves open. Each may be "".
type Options struct {
	// StepField and ScoreField name the two columns.
	StepField, ScoreField string
	// Rows says why steps go backwards or come again: "resumed" or "unordered".
	Rows string
	// Quotes is as in [records.Options].
	Quotes string
}

// Read returns the scores, sorted by step.
func Read(r io.Reader, options Options) ([]schedules.Score, error) {
	text, err := records.ReadText(r)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return nil, err
	}
	match := numbersFirst.FindSubmatch(text)
	isNumbered := numberedHeader.Match(text)
	switch {
	case match == nil:
		return readTable(text, options)
	case options.ScoreField == "score": // That is the name of the second column of a file with no header.
	case isNumbered && options.ScoreField == "1":
		options.StepField = cmp.Or(options.StepField, "0")
		return readTable(text, options)
	case isNumbered && options.StepField != "":
		return readTable(text, options)
	case isNumbered:
		return nil, &records.Error{Line: 1, Cause: "the line is either the header that pandas writes, or a score of 1 " +
			"at step 0; for a header, give --score-field 1; for a score, give --score-field score"}
	case options.ScoreField != "" || options.StepField != "":
		return nil, &records.Error{Line: 1, Cause: "the file has no header, so leave --score-field and --step-field out"}
	}
	// The header that is added here must not show in the numbers of the lines.
	header := slices.Concat([]byte("step"), bytes.Join(match[1:], nil), []byte("score\n"))
	scores, err := readTable(append(header, text...), options)
	if fault, ok := errors.AsType[*records.Error](err); ok {
		fault.Line--
	}
	return scores, err
}

var (
	// numbersFirst matches a file with no header, and captures its delimiter.
	// A comma may be part of a number, so it is the delimiter only if the line has no other.
	numbersFirst   = regexp.MustCompile(`^\s*["']?[0-9](?:[0-9.,eE+_"' ]*([;\t])|[0-9.eE+_"' ]*(,))`)
	numberedHeader = regexp.MustCompile(`^\s*"?0"?[,;\t]"?1"?\r?\n`)
)

// readTable reads a table that has a header.
func readTable(text []byte, options Options) ([]schedules.Score, error) {
	step := cmp.Or(options.StepField, "step")
	hints := [][]string{{step, "score"}, {step}}
	if options.ScoreField != "" { // An empty name would match an empty cell of any row.
		hints = append(hints, []string{options.ScoreField})
	}
	header, err := records.FindHeader(text, hints...)
	if err != nil {
		return nil, err
	}
	table := columns{Header: header, Options: options}
	stepNames, err := table.steps()
	if err != nil {
		return nil, err
	}
	scoreName, err := table.score(stepNames[0])
	if err != nil {
		return nil, err
	}
	scores, err := table.read(text, stepNames[0], scoreName)
	for _, other := range stepNames[1:] {
		same, otherErr := table.read(text, other, scoreName)
		if !slices.Equal(same, scores) || (err == nil) != (otherErr == nil) {
			return nil, table.errorf("%s give different steps; say with --step-field which to take",
				records.ListFields(stepNames))
		}
	}
	return scores, err
}

// read returns the scores of two columns, sorted by step.
func (c columns) read(text []byte, stepName, scoreName string) ([]schedules.Score, error) {
	// A logger writes a row whenever any metric has a value.
	options := records.Options{
		Format: "csv", Fields: []string{stepName, scoreName}, Quotes: c.Quotes,
		Series: true, SkipGaps: len(c.named()) > 2,
	}
	var all history
	err := records.Read(bytes.NewReader(text), options, func(line int, values []float64) error {
		step, whole := tree.WholeNumber(values[0])
		switch {
		case !whole || step < 0:
			cause := fmt.Sprintf("%v is not a whole number of at least 0", values[0])
			return &records.Error{Line: line, Field: stepName, Cause: cause}
		case math.IsNaN(values[1]):
			return &records.Error{Line: line, Field: scoreName, Cause: "the score is NaN"}
		}
		all = append(all, row{Score: schedules.Score{Step: step, Value: values[1]}, line: line})
		return nil
	})
	if err != nil {
		return nil, err
	}
	// A plain list of steps and scores is no logger's export, so the order of its rows means nothing.
	if c.Rows == "" && plain(scoreName) == "score" && len(c.named()) == 2 {
		return all.unordered(stepName)
	}
	return all.scores(c.Rows, stepName)
}
