package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
)

// trialFlag is the number of one trial of a sweep.
type trialFlag struct {
	number int64
	given  bool
}

func (t *trialFlag) Type() string { return "N" }

func (t *trialFlag) String() string {
	if !t.given {
		return ""
	}
	return strconv.FormatInt(t.number, 10)
}

func (t *trialFlag) Set(value string) error {
	number, ok := parseCount(value)
	if !ok {
		return errors.New("it must be a whole number of at least 0")
	}
	*t = trialFlag{number: number, given: true}
	return nil
}

// choose applies --trial to a config, and checks the result. If the command has another file that is a sweep,
// the flag is meant for that one, so that a trial can be compared with an ordinary config.
func (f *configFlags) choose(config *engine.Config, hasOtherSweep bool) (*engine.Checked, error) {
	count, err := config.Trials()
	switch {
	case err != nil:
		return nil, err
	case config.IsSweep() && !f.trial.given:
		return nil, usagef("%s is a sweep of %s; choose one with --trial N, from 0 to %d",
			config.Top.Name, countTrials(count), count-1)
	case config.IsSweep():
		if config, err = ifWhole(config.Trial(f.trial.number)); err != nil {
			return nil, err
		}
	case f.trial.given && !hasOtherSweep:
		return nil, notASweep(config)
	}
	return f.check(config), nil
}

// notASweep returns the error for a config that has no trials. Its mistakes come first, since one may hide its sweep.
func notASweep(config *engine.Config) error {
	if err := config.Err(); err != nil {
		return err
	}
	return fmt.Errorf(`%s is not a sweep, since it has no "@sweeps" block`, config.Top.Name)
}

func countTrials(count int64) string {
	if count == 1 {
		return "1 trial"
	}
	return wording.Thousands(count) + " trials"
}

func (f *configFlags) addSampleFlag() {
	f.command.Flags().BoolVar(&f.sample, "sample", false, "check at most 10,000 trials of a sweep, and not all")
}
