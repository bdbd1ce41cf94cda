package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/wording"
)

// mostTrialsDrawn is how many curves of one sweep a reader can still tell apart.
const mostTrialsDrawn = 6

// labelledConfig is a config to draw, with its name in the legend.
type labelledConfig struct {
	*engine.Checked
	label string
}

// configsToDraw returns the config of each file or, for a sweep, a few of its trials.
func (p *plotCommand) configsToDraw(files []string) ([]labelledConfig, error) {
	configs := make([]*engine.Config, len(files))
	for i, file := range files {
		var err error
		configs[i], err = p.read(file)
		if err != nil {
			return nil, err
		}
	}
	var toDraw []labelledConfig
	for i, cfg := range configs {
		if cfg.IsSweep() {
			trials, err := p.trialsToDraw(cfg, files[i])
			if err != nil {
				return nil, err
			}
			toDraw = append(toDraw, trials...)
			continue
		}
		checked, err := p.choose(cfg, slices.ContainsFunc(configs, (*engine.Config).IsSweep))
		if err != nil {
			return nil, err
		}
		toDraw = append(toDraw, labelledConfig{checked, files[i]})
	}
	return toDraw, nil
}

func (p *plotCommand) trialsToDraw(sweep *engine.Config, file string) ([]labelledConfig, error) {
	count, err := sweep.Trials()
	if err != nil {
		return nil, err
	}
	numbers := []int64{p.trial.number}
	if !p.trial.given {
		numbers = spreadOver(count)
	}
	var trials []labelledConfig
	var names []string
	for _, number := range numbers {
		trial, err := ifWhole(sweep.Trial(number))
		if err != nil {
			return nil, err
		}
		trials = append(trials, labelledConfig{p.check(trial), fmt.Sprintf("%s, trial %d", file, number)})
		names = append(names, strconv.FormatInt(number, 10))
	}
	if !p.trial.given && count > mostTrialsDrawn {
		notef("%s has %s, of which %s are drawn; --trial N draws any one", file, countTrials(count), wording.List(names, "and"))
	}
	return trials, nil
}

// spreadOver returns the numbers of a few trials, evenly spaced from the first to the last.
func spreadOver(count int64) []int64 {
	gaps := min(count, mostTrialsDrawn) - 1
	last := count - 1
	numbers := []int64{0}
	for i := int64(1); i <= gaps; i++ {
		// This is last*i/gaps, in a form that cannot overflow.
		numbers = append(numbers, last/gaps*i+last%gaps*i/gaps)
	}
	return numbers
}
