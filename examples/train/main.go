// Command train fits a linear model with a plateau schedule and a batch-size ramp,
// and picks up from its checkpoint if it is stopped.
//
//	go run ./examples/train -checkpoint state.json -stop-after 250
//	go run ./examples/train -checkpoint state.json
package main

import (
	"context"
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/schedules"
	"github.com/regimen/regimen/schedules/microbatches"
)

//go:embed run.toml
var runTOML []byte

// settings is what run.toml resolves to.
type settings struct {
	Run      *runs.Run `toml:"run"`
	Training struct {
		EvalEvery int64 `toml:"eval_every" default:"100" validate:"gte=1"`
	} `toml:"training"`
	Optimizer struct {
		LearnRate schedules.Schedule `toml:"learn_rate"`
	} `toml:"optimizer"`
	Batch   microbatches.Calculator `toml:"batch"`
	Sampler samplers.Sampler        `toml:"sampler"`
}

// run is everything that a checkpoint has to bring back.
type run struct {
	settings
	graph   *config.Graph
	model   *model
	rate    *schedules.Stepper
	tracker microbatches.Tracker
	cursor  *samplers.Cursor
}

func main() {
	checkpoint := flag.String("checkpoint", "", "file to resume from, and to save to")
	stopAfter := flag.Int64("stop-after", 0, "stop at this step, as a crash would")
	flag.Parse()
	if _, err := train(os.Stdout, *checkpoint, *stopAfter, flag.Args()...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// newRun builds the objects of the config, and attaches to their graph the rest of what a checkpoint must hold.
func newRun(overrides []string) (*run, error) {
	cfg, err := config.Parse("run.toml", runTOML, config.Override(overrides...))
	if err != nil {
		return nil, err
	}
	r := &run{model: &model{}}
	r.graph, err = cfg.Resolve(&r.settings)
	if err != nil {
		return nil, err
	}
	sizes, err := samplers.EqualSizes(len(trainingSet))
	if err != nil {
		return nil, err
	}
	prepared, err := samplers.Prepare(context.Background(), r.Sampler, sizes)
	if err != nil {
		return nil, err
	}
	r.cursor, err = prepared.Cursor(samplers.Position{WorldSize: 1})
	if err != nil {
		return nil, err
	}
	r.rate = schedules.NewStepper(r.Optimizer.LearnRate)
	return r, errors.Join(
		r.tracker.Init(r.Batch),
		r.graph.Attach("model", r.model),
		r.graph.Attach("rate", r.rate),
		r.graph.Attach("batch", &r.tracker),
		r.graph.Attach("cursor", r.cursor),
	)
}

// train runs from the checkpoint, if there is one, to the last step. If stopAfter is not 0, it stops there at the latest.
func train(log io.Writer, checkpoint string, stopAfter int64, overrides ...string) (*model, error) {
	r, err := newRun(overrides)
	if err != nil {
		return nil, err
	}
	if err := r.restore(checkpoint); err != nil {
		return nil, err
	}
	end := r.Run.Steps()
	if stopAfter != 0 {
		end = min(end, stopAfter)
	}
	for r.rate.Step() < end {
		rate, err := r.step()
		if err != nil {
			return nil, err
		}
		if r.rate.Step()%r.Training.EvalEvery == 0 {
			if err := errors.Join(r.evaluate(log, rate), r.save(checkpoint)); err != nil {
				return nil, err
			}
		}
	}
	return r.model, nil
}

// evaluate logs the validation loss, and reports it to the schedule, which cuts the rate when the loss stops falling.
func (r *run) evaluate(log io.Writer, rate float64) error {
	loss := r.model.loss(validationSet)
	fmt.Fprintf(log, "step %4d  epoch %2d  batch %2d  rate %.5f  loss %.5f\n",
		r.rate.Step(), r.cursor.Epoch(), r.tracker.Batch().RunningSize, rate, loss)
	return r.rate.Observe(loss)
}

// step accumulates the gradient over as many microbatches as the ramp asks for, and returns the rate that it used.
func (r *run) step() (float64, error) {
	var batch []example
	for range r.tracker.Batch().NumMicrobatches {
		if r.cursor.Remaining() == 0 {
			if err := r.cursor.NextEpoch(); err != nil {
				return 0, err
			}
		}
		indices, _ := r.cursor.Next()
		for _, i := range indices {
			batch = append(batch, trainingSet[i])
		}
	}
	rate, err := r.rate.Next()
	if err != nil {
		return 0, err
	}
	r.model.descend(batch, rate)
	return rate, r.tracker.Advance()
}

func (r *run) restore(checkpoint string) error {
	state, err := os.ReadFile(checkpoint)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return r.graph.Restore(state)
}

// save renames a whole file into place, so that a crash never leaves half a checkpoint.
func (r *run) save(checkpoint string) error {
	state, err := r.graph.Save()
	if err != nil || checkpoint == "" {
		return err
	}
	if err := os.WriteFile(checkpoint+".new", state, 0o600); err != nil {
		return err
	}
	return os.Rename(checkpoint+".new", checkpoint)
}
