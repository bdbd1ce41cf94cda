package cli

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/pick"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/schedules"
)

// source gives the rows of a table: a step, and what there is to say of it.
type source struct {
	columns []string
	// row is called with rising steps.
	row func(step int64) ([]string, error)
	// landmarks returns steps before end that a reader would want to see.
	landmarks func(end int64) []int64
	// hasWave says that evenly spaced rows could give a false picture.
	hasWave bool
	// run is the run whose steps the rows count, or nil if there is no single such run.
	run *runs.Run
}

func (e *evalCommand) scheduleSource(command *cobra.Command, found fileRuns, paths []string) (source, error) {
	if command.Flags().Changed("consumed") {
		return source{}, usagef("--consumed is for a microbatch calculator; name one as BLOCK")
	}
	scores, err := e.scores.read()
	if err != nil {
		return source{}, err
	}
	group, err := newScheduleGroup(found.cfg, paths, scores)
	if err != nil {
		return source{}, err
	}
	src := source{hasWave: slices.ContainsFunc(group.members, schedules.HasWave), run: commonRun(found, paths, group)}
	for _, name := range group.names {
		src.columns = append(src.columns, columnName(name))
	}
	src.row = func(step int64) ([]string, error) {
		values, err := group.valuesAt(step)
		if err != nil {
			return nil, err
		}
		row := make([]string, 0, 1+len(values))
		row = append(row, strconv.FormatInt(step, 10))
		for _, value := range values {
			row = append(row, e.formatValue(value))
		}
		return row, nil
	}
	src.landmarks = func(int64) (steps []int64) {
		for _, member := range group.members {
			steps = append(steps, pick.EventSteps(member)...)
		}
		return steps
	}
	return src, nil
}

// commonRun returns the run of the schedules at paths, or nil if they have none or their runs differ in length.
func commonRun(found fileRuns, paths []string, group *scheduleGroup) (common *runs.Run) {
	for i, member := range group.members {
		run := found.runOf(paths[i], member)
		if run == nil || (common != nil && run.Steps() != common.Steps()) {
			return nil
		}
		common = run
	}
	return common
}

// columnName quotes the first key of a path that could pass for the column of steps, or for a spreadsheet's formula.
func columnName(path string) string {
	if path != "step" && !strings.HasPrefix(path, "-") {
		return path
	}
	first, rest, _ := strings.Cut(path, ".")
	return strings.TrimSuffix(strconv.Quote(first)+"."+rest, ".")
}

// formatValue writes a value exactly, except that a table rounds it to six digits.
func (e *evalCommand) formatValue(value float64) string {
	if e.format.value == "table" {
		value, _ = strconv.ParseFloat(wording.Rounded(value, 'g', 6), 64) // Any float that was printed parses.
	}
	return strings.TrimSuffix(tree.FormatFloat(value), ".0")
}

func (e *evalCommand) calculatorSource(command *cobra.Command, found fileRuns, path string) (source, error) {
	flags := command.Flags()
	if flags.Changed("from-step") != flags.Changed("consumed") || e.scores.given() {
		return source{}, usagef("a microbatch calculator takes --from-step and --consumed together, and no --scores")
	}
	ramp, err := newRamp(found.cfg, path, e.fromStep, e.consumed)
	if err != nil {
		return source{}, err
	}
	return source{
		columns:   []string{"consumed_samples", "global_batch_size", "running_global_batch_size", "num_microbatches"},
		run:       found.runOf(path, nil),
		landmarks: func(end int64) []int64 { return pick.BatchChanges(*ramp, end) },
		row: func(step int64) (row []string, _ error) {
			batch, err := ramp.AdvanceTo(step)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", blockName(path), err)
			}
			for _, number := range []int64{step, ramp.Consumed(), batch.GlobalSize, batch.RunningSize, batch.NumMicrobatches} {
				row = append(row, strconv.FormatInt(number, 10))
			}
			return row, nil
		},
	}, nil
}

func (e *evalCommand) runSource(command *cobra.Command, run runBlock) (source, error) {
	if command.Flags().Changed("consumed") || e.scores.given() {
		return source{}, usagef("a run knows what it has consumed and follows no scores, so it takes neither --consumed nor --scores")
	}
	return source{
		columns:   []string{"samples", "tokens", "batch_size", "seq_length"},
		run:       run.Run,
		landmarks: func(int64) []int64 { return eventSteps(run.Run) },
		row: func(step int64) (row []string, _ error) {
			m, err := momentAt(run.Run, step)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", blockName(run.path), err)
			}
			for _, count := range []*int64{&step, m.samples, m.tokens, m.batchSize, m.seqLength} {
				cell := ""
				if count != nil {
					cell = strconv.FormatInt(*count, 10)
				}
				row = append(row, cell)
			}
			return row, nil
		},
	}, nil
}

// selection returns the steps that a table shows of a long run: its first
// two and its last, some landmarks, and some steps from all over the run.
func (s source) selection(first, end int64) []int64 {
	const (
		spacedRows    = 20
		mostLandmarks = 25
	)
	landmarks := pick.AtMost(pick.Within(s.landmarks(end), first, end), mostLandmarks)
	spaced := pick.Evenly(first, end, spacedRows)
	if s.hasWave {
		spaced = pick.Unevenly(first, end, spacedRows)
	}
	return pick.Within(slices.Concat(landmarks, spaced, []int64{first + 1, end - 1}), first, end)
}

// rowsAt yields the rows of steps in their own order, though it has to work them out in rising order.
func (s source) rowsAt(steps []int64) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		rows := map[int64][]string{}
		var failure error
		for _, step := range slices.Sorted(slices.Values(steps)) {
			row, err := s.row(step)
			if err != nil {
				failure = err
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
