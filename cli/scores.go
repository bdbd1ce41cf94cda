package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/scorefile"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// scoresFlags give a file of scores, and settle what it leaves open.
type scoresFlags struct {
	file, scoreField, stepField string
	rows, quotes                choice
}

func (s *scoresFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&s.file, "scores", "", "CSV `FILE` of step,score; each step sees the latest at or before it")
	flags.StringVar(&s.scoreField, "score-field", "", "the `NAME` of the column of --scores that holds the scores")
	flags.StringVar(&s.stepField, "step-field", "", "the `NAME` of the column of --scores that holds the steps")
	s.rows.register(command, "score-rows", "why the steps of --scores go backwards", "resumed", "unordered")
	s.quotes.register(command, "score-quotes", "what quotes mean in --scores", "enclose", "text")
}

func (s *scoresFlags) options() scorefile.Options {
	return scorefile.Options{
		StepField: s.stepField, ScoreField: s.scoreField, Rows: s.rows.value, Quotes: s.quotes.value,
	}
}

func (s *scoresFlags) given() bool { return s.file != "" || s.options() != scorefile.Options{} }

// read reads the file that --scores names. With no name there are no scores.
func (s *scoresFlags) read() ([]schedules.Score, error) {
	if s.file == "" {
		if s.given() {
			return nil, usagef("--score-field goes with --scores, as do --step-field, --score-rows and --score-quotes")
		}
		return nil, nil
	}
	file, err := os.Open(s.file)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	scores, err := scorefile.Read(file, s.options())
	if err != nil {
		return nil, fmt.Errorf("%s:%w", s.file, err)
	}
	return scores, nil
}

// noteMissingScores tells the user of each member that follows scores. It is for a group that has none.
func (g *scheduleGroup) noteMissingScores() {
	for i, member := range g.members {
		if followsScores(member) {
			notef("%s follows scores but gets none, so it is shown as if it never acted; give them with --scores", g.names[i])
		}
	}
}

// followsScores reports whether a part of a schedule keeps state. The step alone needs none, so that state comes from scores.
func followsScores(s schedules.Schedule) bool {
	for part := range registry.Walk(s) {
		if _, ok := part.(registry.Stateful); ok {
			return true
		}
	}
	return false
}
