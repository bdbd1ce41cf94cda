package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/regimen/regimen/config"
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

// load returns the one config that a command works on: that of the file or, for a sweep, the trial of --trial.
func (f *configFlags) load(file string) (*config.Config, error) {
	cfg, err := f.read(file)
	if err != nil {
		return nil, err
	}
	return f.choose(cfg, file, false)
}

// choose applies --trial to a config that was read from a file. If the command has another file that is a sweep,
// the flag is meant for that one, so that a trial can be compared with an ordinary config.
func (f *configFlags) choose(cfg *config.Config, file string, hasOtherSweep bool) (*config.Config, error) {
	count, err := cfg.Trials()
	isSweep := count > 0
	switch {
	case err != nil:
		return nil, err
	case isSweep && !f.trial.given:
		return nil, usagef("%s is a sweep of %s; choose one with --trial N, from 0 to %d", file, countTrials(count), count-1)
	case isSweep:
		cfg, err = cfg.Trial(f.trial.number)
		if err != nil {
			return nil, err
		}
	case f.trial.given && !hasOtherSweep:
		return nil, notASweep(cfg, file)
	}
	if len(f.overrides) > 0 {
		f.warnOfChangedTypes(cfg)
	}
	return cfg, nil
}

// notASweep returns the error for a config that has no trials. Its mistakes come first, since one may hide its sweep.
func notASweep(cfg *config.Config, file string) error {
	if err := cfg.Check(); err != nil {
		return err
	}
	return fmt.Errorf(`%s is not a sweep, since it has no "@sweeps" block`, file)
}

func hasSweep(configs ...*config.Config) bool {
	return slices.ContainsFunc(configs, func(cfg *config.Config) bool {
		count, err := cfg.Trials()
		return count > 0 || err != nil
	})
}

func countTrials(count int64) string {
	if count == 1 {
		return "1 trial"
	}
	return wording.Thousands(count) + " trials"
}
