package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/scorefile"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/schedules"
)

// scoreFieldFlag adds --score-field to a command that has --scores.
func scoreFieldFlag(command *cobra.Command, field *string) {
	command.Flags().StringVar(field, "score-field", "", "the `NAME` of the column of --scores that holds the scores, where there is a choice")
}

// readScores reads the file that --scores names. With no name there are no scores.
func readScores(name, field string) ([]schedules.Score, error) {
	if name == "" {
		if field != "" {
			return nil, usagef("--score-field goes with --scores")
		}
		return nil, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	scores, err := scorefile.Read(file, field, func(line int, text string) { notef("%s:%d: %s", name, line, text) })
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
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
