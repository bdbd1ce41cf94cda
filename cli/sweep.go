package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
	_ "github.com/regimen/regimen/sweeps" // The commands know the built-in sweeps.
)

type sweepCommand struct {
	*configFlags
	format   *choice
	count    bool
	output   string
	distinct []string
}

// listedTrial is a trial that has passed its checks.
type listedTrial struct {
	number      int64
	values      []engine.TrialValue
	fingerprint string
	// distinct has the fingerprint of the value at each path of --distinct.
	distinct []string
	// text is the trial as a config that stands alone. Only --output needs it.
	text []byte
}

func newSweep() *cobra.Command {
	command := &cobra.Command{
		Use:   "sweep FILE",
		Short: "Check the trials of a sweep, and list them",
		Long: "Check the trials of a sweep, and list them with their values and fingerprints.\n" +
			"Nothing is listed or written unless every trial passes. With --trial, only that trial is checked and listed.",
		Example: "  regimen sweep rates.toml --distinct output\n" +
			"  regimen sweep rates.toml --count\n" +
			"  regimen sweep rates.toml --output trials --format csv",
		Args: cobra.ExactArgs(1),
	}
	s := &sweepCommand{configFlags: newConfigFlags(command), format: formatFlag(command, "table", "csv", "json")}
	flags := command.Flags()
	flags.Var(&s.steps, "steps", "the run's length, for the rules that need it")
	flags.BoolVar(&s.count, "count", false, "print only the number of trials, and check none")
	flags.StringVar(&s.output, "output", "", "write each trial into `DIR`, as a config that stands alone")
	flags.StringArrayVar(&s.distinct, "distinct", nil, "require that the key at `PATH` differs in all trials (repeatable)")
	s.addSampleFlag()
	command.RunE = s.run
	return command
}

func (s *sweepCommand) checkUsage(command *cobra.Command) error {
	for _, name := range []string{"output", "distinct", "trial"} {
		if s.count && command.Flags().Changed(name) {
			return usagef("--count looks at no trial, so it cannot go with --%s", name)
		}
		if s.sample && command.Flags().Changed(name) {
			return usagef("--sample passes over trials, so it cannot go with --%s", name)
		}
	}
	if command.Flags().Changed("output") && s.output == "" {
		return usagef("--output needs the name of a folder")
	}
	if s.trial.given && len(s.distinct) > 0 {
		return usagef("--distinct compares all trials, so it cannot go with --trial")
	}
	for _, path := range s.distinct {
		if _, err := tree.ParsePath(path); err != nil {
			return usagef("--distinct: %w", err)
		}
	}
	return nil
}

func (s *sweepCommand) run(command *cobra.Command, args []string) error {
	if err := s.checkUsage(command); err != nil {
		return err
	}
	file := args[0]
	sweep, err := s.read(file)
	if err != nil {
		return err
	}
	count, err := sweep.Trials()
	if err != nil {
		return err
	}
	if count == 0 {
		return notASweep(sweep)
	}
	if s.count {
		return printResult(command, fmt.Sprintln(count), nil)
	}
	trials, err := s.checkedTrials(sweep)
	if err != nil {
		return err
	}
	if err := s.requireDistinct(trials); err != nil {
		return err
	}
	if s.output != "" {
		if err := writeTrials(s.output, trials, count); err != nil {
			return err
		}
	}
	return printTrials(command.OutOrStdout(), s.format.value, trials)
}

// checkedTrials returns the trial of --trial, or else all of them. It prints their warnings.
func (s *sweepCommand) checkedTrials(sweep *engine.Config) (trials []listedTrial, failure error) {
	list := func(number int64, trial *engine.Checked) {
		listed, err := s.describe(number, trial)
		trials = append(trials, listed)
		if failure == nil {
			failure = err
		}
	}
	var diagnostics diag.List
	if s.trial.given {
		trial := sweep.Trial(s.trial.number).Check()
		diagnostics = trial.Lint()
		list(s.trial.number, trial)
	} else {
		diagnostics = sweep.LintEveryTrial(list)
		for _, note := range sweep.Notes() {
			notef("%s", note)
		}
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	printWarnings(diagnostics)
	return trials, failure
}

func (s *sweepCommand) describe(number int64, trial *engine.Checked) (listed listedTrial, err error) {
	listed = listedTrial{number: number, values: trial.Config().TrialValues(), distinct: make([]string, len(s.distinct))}
	if listed.fingerprint, err = trial.Fingerprint(""); err != nil {
		return listed, err
	}
	for i, path := range s.distinct {
		if listed.distinct[i], err = trial.Fingerprint(path); err != nil {
			return listed, err
		}
	}
	if s.output != "" {
		// The variables belong to the machine that runs the trial, and may hold secrets.
		listed.text, err = trial.TOML(engine.ExportOptions{KeepEnv: true})
	}
	return listed, err
}

// requireDistinct returns an error for each path of --distinct at which two trials have one value.
func (s *sweepCommand) requireDistinct(trials []listedTrial) error {
	var errs []error
	for i, path := range s.distinct {
		firstWith := map[string]int64{}
		for _, trial := range trials {
			if earlier, isTaken := firstWith[trial.distinct[i]]; isTaken {
				errs = append(errs, fmt.Errorf("--distinct: trials %d and %d have the same %s; make it depend on %s",
					earlier, trial.number, blockName(path), whatDiffers(trials[earlier], trial)))
				break
			}
			firstWith[trial.distinct[i]] = trial.number
		}
	}
	return errors.Join(errs...)
}

// whatDiffers names the keys that two trials set differently.
func whatDiffers(a, b listedTrial) string {
	differing := slices.DeleteFunc(sweptPaths([]listedTrial{a, b}), func(path string) bool {
		return a.valueAt(path).TOML == b.valueAt(path).TOML
	})
	if len(differing) == 0 {
		return "a key in which they differ, or drop one of them"
	}
	return wording.List(differing, "or")
}
