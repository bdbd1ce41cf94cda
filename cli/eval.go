package cli

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/trace"
	"github.com/regimen/regimen/internal/tree"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

type evalCommand struct {
	*configFlags
	format             *choice
	steps              stepsFlag
	at                 []string
	scoresFile         string
	fromStep, consumed int64
}

func newEval() *cobra.Command {
	command := &cobra.Command{
		Use:   "eval FILE [BLOCK]",
		Short: "Print the values of schedules, or of a microbatch calculator",
		Long: "Print the values of schedules (all outermost ones, with no BLOCK) or of a microbatch calculator.\n" +
			"The table shows a selection of a long run; CSV and JSON have every step.",
		Example: "  regimen eval run.toml --steps training.steps\n" +
			"  regimen eval run.toml optimizer.learn_rate --at 0,10,500 --scores scores.csv --format csv\n" +
			"  regimen eval run.toml batch --steps 2000 --from-step 1500 --consumed 384000",
		Args: cobra.RangeArgs(1, 2),
	}
	e := &evalCommand{configFlags: newConfigFlags(command), format: formatFlag(command, "table", "csv", "json")}
	flags := command.Flags()
	flags.Var(&e.steps, "steps", "print steps 0 to N-1")
	flags.StringSliceVar(&e.at, "at", nil, "print only these `STEPS`, such as 0,10,500")
	flags.StringVar(&e.scoresFile, "scores", "", "CSV `FILE` of step,score; each step sees the latest at or before it")
	flags.Int64Var(&e.fromStep, "from-step", 0, "start at this step")
	flags.Int64Var(&e.consumed, "consumed", 0, "for a calculator: the samples consumed before --from-step")
	command.MarkFlagsOneRequired("steps", "at")
	command.MarkFlagsMutuallyExclusive("steps", "at")
	command.RunE = e.run
	return command
}

// source gives the rows of a table: a step, and what there is to say of it.
type source struct {
	columns []string
	// row is called with rising steps.
	row func(step int64) ([]string, error)
	// landmarks returns steps before end that a reader would want to see.
	landmarks func(end int64) []int64
}

func (e *evalCommand) run(command *cobra.Command, args []string) error {
	at, err := e.parseAt()
	if err != nil {
		return err
	}
	cfg, err := e.loadChecked(args[0])
	if err != nil {
		return err
	}
	paths := outermost(cfg, schedules.Registry.Name())
	if named := optionalArg(args, 1); named != "" || len(paths) == 0 {
		path, err := chooseBlock(cfg, named, schedules.Registry.Name(), microbatches.Registry.Name())
		if paths = []string{path}; err != nil {
			return err
		}
	}
	var src source
	if isCalculator(cfg, paths[0]) {
		src, err = e.calculatorSource(command, cfg, paths[0])
	} else {
		src, err = e.scheduleSource(command, cfg, paths)
	}
	if err != nil {
		return err
	}
	rows := src.rowsAt(at)
	if at == nil {
		if rows, err = e.rowsOfRun(cfg, src); err != nil {
			return err
		}
	}
	return printRows(command.OutOrStdout(), e.format.value, append([]string{"step"}, src.columns...), rows)
}

func (e *evalCommand) parseAt() (steps []int64, _ error) {
	if e.fromStep < 0 || e.consumed < 0 {
		return nil, usagef("--from-step and --consumed must be at least 0")
	}
	for _, text := range e.at {
		step, ok := parseCount(text)
		if !ok || step < e.fromStep {
			return nil, usagef("--at: a step must be a whole number of at least %d, but one is %q", e.fromStep, text)
		}
		steps = append(steps, step)
	}
	if steps == nil && !e.steps.given() {
		return nil, usagef("--at needs a step")
	}
	return steps, nil
}

func isCalculator(cfg *config.Config, path string) bool {
	block, _ := cfg.BlockAt(path)
	return block.Registry == microbatches.Registry.Name()
}

// newPlayer builds the schedules at paths, as one graph.
func newPlayer(cfg *config.Config, paths []string, scores []trace.Score) (*trace.Player, error) {
	player := &trace.Player{Schedules: make([]schedules.Schedule, len(paths)), Scores: scores}
	dsts := map[string]any{}
	for i, path := range paths {
		dsts[path], player.Names = &player.Schedules[i], append(player.Names, blockName(path))
	}
	_, err := cfg.ResolveEach(dsts)
	return player, err
}

func readScores(name string) ([]trace.Score, error) {
	if name == "" {
		return nil, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	scores, err := trace.ReadScores(file)
	if err != nil {
		return nil, fmt.Errorf("%s:%w", name, err)
	}
	return scores, nil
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
	src := source{columns: slices.Clone(player.Names)}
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
			for _, number := range []int64{step, ramp.Consumed, batch.GlobalSize, batch.RunningSize, batch.Microbatches} {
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

func (e *evalCommand) rowsOfRun(cfg *config.Config, src source) (iter.Seq2[[]string, error], error) {
	const mostRows, evenRows, mostLandmarks = 50, 20, 25
	end, err := e.steps.in(cfg)
	switch {
	case err != nil:
		return nil, err
	case e.fromStep >= end:
		return nil, usagef("--from-step %d is past the run, whose last step is %d", e.fromStep, end-1)
	case e.format.value == "table" && end-e.fromStep > mostRows:
		landmarks := trace.Thin(trace.Tidy(src.landmarks(end), e.fromStep, end), mostLandmarks)
		return src.rowsAt(trace.Tidy(slices.Concat(landmarks, trace.Spread(e.fromStep, end, evenRows), []int64{e.fromStep + 1}), 0, end)), nil
	}
	return func(yield func([]string, error) bool) {
		for step := e.fromStep; step < end && yield(src.row(step)); {
			step++
		}
	}, nil
}
