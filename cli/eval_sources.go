package cli

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/trace"
	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/syntax/tree"
)

// source gives the rows of a table: a step, and what there is to say of it.
type source struct {
	columns []string
	// row is called with rising steps.
	row func(step int64) ([]string, error)
	// landmarks returns steps before end that a reader would want to see.
	landmarks func(end int64) []int64
	repeats   bool
}

func (e *evalCommand) scheduleSource(command *cobra.Command, cfg *config.Config, paths []string) (source, error) {
	if command.Flags().Changed("consumed") {
		return source{}, usagef("--consumed is for a microbatch calculator; name one as BLOCK")
	}
	scores, err := readScores(e.scoresFile)
	if err != nil {
		return source{}, err
	}
	player, err := newPlayer(cfg, paths, scores)
	src := source{columns: slices.Clone(player.Names), repeats: slices.ContainsFunc(player.Schedules, trace.Repeats)}
	for i, name := range src.columns {
		// Quoted, a path is neither the first column's name nor a spreadsheet's formula.
		if first, rest, _ := strings.Cut(name, "."); name == "step" || name[0] == '-' {
			src.columns[i] = strings.TrimSuffix(strconv.Quote(first)+"."+rest, ".")
		}
	}
	src.row = func(step int64) ([]string, error) {
		values, err := player.At(step)
		row := append(make([]string, 0, 1+len(values)), strconv.FormatInt(step, 10))
		for _, value := range values {
			if e.format.value == "table" {
				value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 5, 64), 64)
			}
			row = append(row, strings.TrimSuffix(tree.FormatFloat(value), ".0"))
		}
		return row, err
	}
	src.landmarks = func(int64) (steps []int64) {
		for _, s := range player.Schedules {
			steps = append(steps, trace.Landmarks(s)...)
		}
		return steps
	}
	return src, err
}

func (e *evalCommand) calculatorSource(command *cobra.Command, cfg *config.Config, path string) (source, error) {
	if flags := command.Flags(); flags.Changed("from-step") != flags.Changed("consumed") || e.scoresFile != "" {
		return source{}, usagef("a microbatch calculator takes --from-step and --consumed together, and no --scores")
	}
	ramp := &trace.Ramp{Step: e.fromStep, Consumed: e.consumed}
	_, err := cfg.ResolveAt(path, &ramp.Calculator)
	return source{
		columns:   []string{"consumed_samples", "global_batch_size", "running_global_batch_size", "num_microbatches"},
		landmarks: ramp.Changes,
		row: func(step int64) (row []string, _ error) {
			batch, err := ramp.At(step)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", blockName(path), err)
			}
			for _, number := range []int64{step, ramp.Consumed, batch.GlobalSize, batch.RunningSize, batch.NumMicrobatches} {
				row = append(row, strconv.FormatInt(number, 10))
			}
			return row, nil
		},
	}, err
}

// rowsAt yields the rows of steps in their own order, though it has to work them out in rising order.
func (s source) rowsAt(steps []int64) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		rows := map[int64][]string{}
		var failure error
		for _, step := range slices.Sorted(slices.Values(steps)) {
			row, err := s.row(step)
			if failure = err; err != nil {
				break
			}
			rows[step] = row
		}
		for _, step := range steps {
			if rows[step] == nil {
				yield(nil, failure)
				return
			}
			if !yield(rows[step], nil) {
				return
			}
		}
	}
}
