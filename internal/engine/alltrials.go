package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/lint"
	"github.com/regimen/regimen/internal/numeric/rng"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/wording"
)

// This file checks and lints all the trials of a sweep.

const (
	// mostChecked is the number of trials beyond which a sweep is refused, unless [Options.Sample] is set.
	mostChecked = 100_000
	sampleSize  = 10_000
)

// CheckableTrials is the number of trials of a sound sweep, and else 0. It is an error if they are too many to check.
func (c *Config) CheckableTrials() (int64, error) {
	count, _ := c.trials()
	if count > mostChecked {
		return 0, fmt.Errorf("%s has %s trials, which is too many to check; the limit is %s",
			c.Top.Name, wording.Thousands(count), wording.Thousands(mostChecked))
	}
	return count, nil
}

// checkedTrials returns the trials to check, in order, which are none unless the config is a sound sweep.
// Of a sweep that is refused it returns the first, which shows the mistakes that all trials have.
//
// A sample has the first, the last, and one from each of equal stretches between them.
// That one is drawn, since a fixed stride could meet only one value of a grid's axis.
func (c *Config) checkedTrials() (trials []int64, refusal diag.List) {
	count, _ := c.trials()
	if count == 0 {
		return nil, nil
	}
	size := count
	if c.options.Sample {
		size = min(count, sampleSize)
	} else if _, err := c.CheckableTrials(); err != nil {
		refusal.Add(diag.AtValue(c.sweep.marker, diag.Limit, "%v", err)).
			WithHint("check a sample with --sample, which is config.Sample in Go, or one trial with --trial N")
		return []int64{0}, refusal
	}
	stretch := count / size
	longer := count % size // The first so many stretches have one trial more.
	noise := rng.NewOwn(0, 0)
	trials = make([]int64, size)
	for i := range size {
		length := stretch
		if i < longer {
			length++
		}
		trials[i] = i*stretch + min(i, longer) + int64(noise.Below(int(length)))
	}
	trials[0] = 0
	trials[size-1] = count - 1
	return trials, nil
}

// Notes returns what a user should know about how the config is checked.
func (c *Config) Notes() []string {
	count, _ := c.trials()
	if !c.options.Sample || count <= sampleSize {
		return nil
	}
	return []string{fmt.Sprintf("%s has %d trials, of which a sample of %d was checked", c.Top.Name, count, sampleSize)}
}

// Err checks the config or, if it is a sweep, its trials. It returns each error once.
func (c *Config) Err() error {
	trials, refusal := c.checkedTrials()
	if trials == nil {
		return c.Check().Err()
	}
	found := mistakes{list: refusal}
	for _, n := range trials {
		found.add(c.sweep.trial(n).Check().Errors())
	}
	return diag.Error(c.Top, found.list...)
}

// LintEveryTrial is [Checked.Lint] for a sweep's block and the trials to check, each of which it hands to visit.
func (c *Config) LintEveryTrial(visit func(number int64, trial *Checked)) diag.List {
	return diag.Reported(c.Top, c.lintTrials(context.Background(), visit))
}

func (c *Config) lintTrials(ctx context.Context, visit func(int64, *Checked)) diag.List {
	s := c.sweep
	if s.object == nil {
		return c.forLint(slices.Clone(c.problems))
	}
	trials, refusal := c.checkedTrials()
	found := mistakes{list: refusal}
	found.add(c.forLint(slices.Concat(s.base.AllProblems(), s.problems)))
	firstWith := map[string]*trial{} // by fingerprint
	for _, n := range trials {
		if ctx.Err() != nil {
			break
		}
		config := s.trial(n)
		checked := config.Check()
		found.add(checked.lint())
		visit(n, checked)
		if len(checked.Errors()) > 0 {
			continue
		}
		fingerprint := checked.meaning().Fingerprint()
		if first := firstWith[fingerprint]; first != nil {
			found.add(diag.List{s.repeats(config.trial, first)}.Without(lint.Ignored))
		} else {
			firstWith[fingerprint] = config.trial
		}
	}
	return found.list
}

// repeats returns the warning for a trial that means the same as an earlier one. It points at a value that was to tell them apart.
func (s *sweep) repeats(later, first *trial) *diag.Diagnostic {
	problem := diag.AtValue(s.marker, diag.NoEffect, "trial %d is the same config as trial %d", later.number, first.number)
	problem.AsWarning().WithHint("both have one fingerprint, so one run would repeat the other")
	for _, setting := range later.settings {
		origin := setting.Value.Origin
		if !slices.ContainsFunc(first.settings, func(other compose.Setting) bool { return other.Value.Origin == origin }) {
			problem.Source = origin.Source
			problem.Span = origin.Whole()
			problem.Path = tree.FormatPath(setting.Segments)
			break
		}
	}
	return problem
}

// mistakes gathers the problems of many trials. Those with the same code, place and key path are one, which the first trial stands for.
type mistakes struct {
	list diag.List
	seen map[mistakeID]bool
}

type mistakeID struct {
	span             tree.Span
	file, code, path string
}

func idOf(p *diag.Diagnostic) mistakeID {
	id := mistakeID{span: p.Span, code: p.Code, path: p.Path}
	if p.Source != nil {
		id.file = p.Source.Name // Each trial reads the parts that it chooses for itself.
	}
	return id
}

// add takes in the problems of one trial.
func (m *mistakes) add(problems diag.List) {
	if m.seen == nil {
		m.seen = map[mistakeID]bool{}
	}
	m.list = append(m.list, problems.Without(func(p *diag.Diagnostic) bool { return m.seen[idOf(p)] })...)
	for _, p := range problems {
		m.seen[idOf(p)] = true
	}
}
