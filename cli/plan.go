package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
)

type planCommand struct {
	*configFlags
	format *choice
	scores scoresFlags
}

func newPlan() *cobra.Command {
	command := &cobra.Command{
		Use:   "plan FILE [BLOCK]",
		Short: "Print a run's totals, and the steps at which something happens",
		Long: "Print a run's totals, and a table of the steps at which something happens.\n" +
			"If the run has a mixture or a blend, a second table has each source's samples, share and epochs.\n" +
			"BLOCK names the run, if the config has several. A config with no run block needs --steps.",
		Example: "  regimen plan run.toml\n  regimen plan run.toml --set run.batch_size=2048 --format json",
		Args:    cobra.RangeArgs(1, 2),
	}
	p := &planCommand{configFlags: newConfigFlags(command), format: formatFlag(command, "text", "json")}
	flags := command.Flags()
	flags.Var(&p.steps, "steps", "the run's length, in place of the run block's")
	p.scores.register(command)
	p.sizes.register(command)
	command.RunE = p.run
	return command
}

// runPlan is what plan prints, in either format.
type runPlan struct {
	// end is the run after its last step, and so holds the totals.
	end moment
	// schedules names the values of each row.
	schedules []string
	rows      []planRow
	// sources is what the run takes from each source of its blend or its mixtures.
	sources []sourceUse
	// isSampled says that the batch of a row holds for that step alone.
	isSampled bool
}

// planRow is a step at which something happens.
type planRow struct {
	moment
	// values has the value of each schedule, or is nil if the schedules have none at the run's end.
	values []float64
	events []planEvent
}

func (p *planCommand) run(command *cobra.Command, args []string) error {
	cfg, err := p.loadWithData(args[0])
	if err != nil {
		return err
	}
	plan, err := p.planOf(cfg, optionalArg(args, 1))
	if err != nil {
		return err
	}
	if p.format.value == "json" {
		return printJSON(command.OutOrStdout(), plan.document())
	}
	return printResult(command, plan.page(), nil)
}

func (p *planCommand) planOf(cfg *engine.Checked, named string) (runPlan, error) {
	found, err := findRuns(cfg)
	if err != nil {
		return runPlan{}, err
	}
	// Lint opens no data, so this is the first command that can judge the schedules by a sampled run's length.
	if slices.ContainsFunc(found.blocks, runBlock.IsSampled) {
		printWarnings(cfg.Lint())
	}
	var run runBlock
	if named != "" || len(found.blocks) > 0 {
		chosen, err := found.choose(named)
		if err != nil {
			return runPlan{}, err
		}
		run = chosen
	}
	end, err := p.lengthOf(cfg, run.Run)
	if err != nil {
		return runPlan{}, err
	}
	if end == 0 {
		return runPlan{}, usagef("the config has no run block, so give the run's length with --steps N")
	}
	if run.Run != nil && run.IsSampled() {
		dropped, err := run.Dropped(0)
		if err != nil {
			return runPlan{}, err
		}
		noteDropped(dropped)
	}
	group, err := p.schedulesOf(found, run)
	if err != nil {
		return runPlan{}, err
	}
	planned, err := plannedMixtures(found, run)
	if err != nil {
		return runPlan{}, err
	}
	ofBlend, errBlend := blendUses(run.Run, 0, end)
	sources, err := plannedSources(planned, end)
	if err := cmp.Or(errBlend, err); err != nil {
		return runPlan{}, err
	}
	events, err := eventsOf(found, run, group, planned, end)
	if err != nil {
		return runPlan{}, err
	}
	rows, err := planRows(run, group, events, end)
	if err != nil {
		return runPlan{}, err
	}
	isSampled := run.Run != nil && run.IsSampled()
	return runPlan{end: rows[len(rows)-1].moment, schedules: group.names, rows: rows, sources: append(ofBlend, sources...), isSampled: isSampled}, nil
}

// schedulesOf builds the schedules that the plan of a run shows.
func (p *planCommand) schedulesOf(found fileRuns, run runBlock) (*scheduleGroup, error) {
	scores, err := p.scores.read()
	if err != nil {
		return nil, err
	}
	paths := plannedSchedules(found, run)
	if len(paths) == 0 {
		return &scheduleGroup{}, nil
	}
	return newScheduleGroup(found.cfg, paths, scores)
}

// planRows returns a row for each step that has events. The events are sorted, and the last is at end.
func planRows(run runBlock, group *scheduleGroup, events []planEvent, end int64) (rows []planRow, _ error) {
	for _, event := range events {
		if len(rows) == 0 || rows[len(rows)-1].step != event.Step {
			row, err := newPlanRow(run, group, event.Step, end)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
		row := &rows[len(rows)-1]
		row.events = append(row.events, event)
	}
	return rows, nil
}

func newPlanRow(run runBlock, group *scheduleGroup, step, end int64) (planRow, error) {
	at := momentAt
	if step == end {
		at = countsAt
	}
	m, err := at(run.Run, step)
	if err != nil {
		return planRow{}, fmt.Errorf("%s: %w", blockName(run.path), err)
	}
	row := planRow{moment: m}
	if len(group.members) == 0 {
		return row, nil
	}
	values, err := group.valuesAt(step)
	// A schedule need not have a value at a step that is never taken.
	if err != nil && step < end {
		return planRow{}, err
	}
	row.values = append(row.values, values...)
	return row, nil
}
