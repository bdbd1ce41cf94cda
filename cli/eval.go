package cli

import (
	"iter"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/schedules"
)

type evalCommand struct {
	*configFlags
	format             *choice
	at                 []string
	scores             scoresFlags
	fromStep, consumed int64
}

func newEval() *cobra.Command {
	command := &cobra.Command{
		Use:   "eval FILE [BLOCK]",
		Short: "Print the values of schedules, of a run, or of a microbatch calculator",
		Long: "Print the values of schedules (all outermost ones, with no BLOCK), of a run or of a microbatch calculator.\n" +
			"Without --steps or --at, it prints the steps of the config's run block.\n" +
			"The table shows a selection of a long run; CSV and JSON have every step.",
		Example: "  regimen eval run.toml --steps training.steps\n" +
			"  regimen eval run.toml run --format csv\n" +
			"  regimen eval run.toml optimizer.learn_rate --at 0,10,500 --scores scores.csv --format csv\n" +
			"  regimen eval run.toml batch --steps 2000 --from-step 1500 --consumed 384000",
		Args: cobra.RangeArgs(1, 2),
	}
	e := &evalCommand{configFlags: newConfigFlags(command), format: formatFlag(command, "table", "csv", "json")}
	flags := command.Flags()
	flags.Var(&e.steps, "steps", "print steps 0 to N-1")
	flags.StringSliceVar(&e.at, "at", nil, "print only these `STEPS`, such as 0,10,500")
	e.scores.register(command)
	flags.Int64Var(&e.fromStep, "from-step", 0, "start at this step")
	flags.Int64Var(&e.consumed, "consumed", 0, "for a calculator: the samples consumed before --from-step")
	e.sizes.register(command)
	command.RunE = e.run
	return command
}

func (e *evalCommand) run(command *cobra.Command, args []string) error {
	at, err := e.parseAt()
	if err != nil {
		return err
	}
	cfg, err := e.loadWithData(args[0])
	if err != nil {
		return err
	}
	found, err := findRuns(cfg)
	if err != nil {
		return err
	}
	src, err := e.chooseSource(command, found, optionalArg(args, 1))
	if err != nil {
		return err
	}
	rows := src.rowsAt(at)
	if at == nil {
		rows, err = e.rowsOfRun(cfg, src)
		if err != nil {
			return err
		}
	}
	return printRows(command.OutOrStdout(), e.format.value, append([]string{"step"}, src.columns...), rows)
}

// chooseSource returns the block that the user named or, if they named none, the schedules, the run or the calculator.
func (e *evalCommand) chooseSource(command *cobra.Command, found fileRuns, named string) (source, error) {
	if named == "" {
		paths := outermost(found.cfg, schedules.Registry.Name())
		if len(found.withoutParameters(paths)) > 0 {
			return e.scheduleSource(command, found, paths)
		}
		if len(found.blocks) > 0 {
			run, err := found.choose("")
			if err != nil {
				return source{}, err
			}
			return e.runSource(command, run)
		}
	}
	path, err := chooseBlock(found.cfg, named, found.valueRegistries()...)
	if err != nil {
		return source{}, err
	}
	if run := found.at(path); run != nil {
		return e.runSource(command, runBlock{path: path, Run: run})
	}
	if isCalculator(found.cfg, path) {
		return e.calculatorSource(command, found, path)
	}
	return e.scheduleSource(command, found, []string{path})
}

const sayWhichSteps = "say which steps to print: either --steps N, such as --steps 1000, or --at 0,10,500"

// parseAt returns the steps of --at, or nil if the command has none.
func (e *evalCommand) parseAt() (steps []int64, _ error) {
	if e.fromStep < 0 || e.consumed < 0 {
		return nil, usagef("--from-step and --consumed must be at least 0")
	}
	for _, text := range e.at {
		step, ok := parseCount(text)
		if !ok || step < e.fromStep {
			return nil, usagef("--at: a step must be a whole number of at least %d, but one is %q", e.fromStep, text)
		}
		// Nobody writes a step as 000, so 1,000 was meant as one number.
		if steps != nil && len(text) == 3 && text[0] == '0' {
			return nil, usagef("--at: %q looks like part of one number; write a step with no thousands separator", text)
		}
		steps = append(steps, step)
	}
	if steps != nil && e.steps.given() {
		return nil, usagef(sayWhichSteps)
	}
	return steps, nil
}

// rowsOfRun yields every step of the run, or a selection if the run is too long for a table.
func (e *evalCommand) rowsOfRun(cfg *engine.Checked, src source) (iter.Seq2[[]string, error], error) {
	const mostRows = 50
	end, err := e.lengthOf(cfg, src.run)
	switch {
	case err != nil:
		return nil, err
	case end == 0:
		return nil, usagef(sayWhichSteps)
	case e.fromStep >= end:
		return nil, e.steps.refuseStart(e.fromStep, end)
	case e.format.value == "table" && end-e.fromStep > mostRows:
		return src.rowsAt(src.selection(e.fromStep, end)), nil
	}
	return func(yield func([]string, error) bool) {
		for step := e.fromStep; step < end; step++ {
			if !yield(src.row(step)) {
				return
			}
		}
	}, nil
}
