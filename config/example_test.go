package config_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/schedules"
	_ "github.com/regimen/regimen/sweeps"
)

func ExampleLoad() {
	files := fstest.MapFS{"run.toml": {Data: []byte(`
[training]
steps = 20_000

[optimizer.learn_rate]
"@schedules" = "warmup_linear.v1"
initial_rate = 0.01
warmup_steps = 100
total_steps = "${training.steps}"
`)}}
	cfg, err := config.Load("run.toml", config.FS(files), config.Override("training.steps=1100"))
	if err != nil {
		log.Fatal(err)
	}
	var run struct {
		Training struct {
			Steps     int64 `validate:"gt=0"`
			EvalEvery int64 `default:"500"`
		}
		Optimizer struct{ LearnRate schedules.Schedule }
	}
	if _, err := cfg.Resolve(&run); err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.Training.Steps, run.Training.EvalEvery)
	fmt.Println(run.Optimizer.LearnRate.At(schedules.Progress{Step: 600}))
	// Output:
	// 1100 500
	// 0.005 <nil>
}

func ExampleDiagnostics() {
	cfg, err := config.Parse("run.toml", []byte(`[lr]
"@schedules" = "cosine_restarts.v1"
max_rate = 0.01
period = 0
`))
	if err != nil {
		log.Fatal(err)
	}
	var run struct{ LR schedules.Schedule }
	_, err = cfg.Resolve(&run)
	var mistakes config.Diagnostics
	if errors.As(err, &mistakes) {
		if err := mistakes.Render(os.Stdout, config.RenderOptions{}); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// run.toml:4:1: error[bad-value]: lr.period must be at least 1, but is 0
	//  4 | period = 0
	//    | ^^^^^^^^^^
}

func ExampleGraph() {
	cfg, err := config.Parse("run.toml", []byte(`[lr]
"@schedules" = "plateau.v1"
max_patience = 1
scale = 0.5
schedule = 0.1
`))
	if err != nil {
		log.Fatal(err)
	}
	start := func() (*config.Graph, *schedules.Stepper) {
		var rate schedules.Schedule
		graph, err := cfg.ResolveAt("lr", &rate)
		if err != nil {
			log.Fatal(err)
		}
		// The graph knows the plateau's state. The position in the run is attached to it.
		stepper := schedules.NewStepper(rate)
		if err := graph.Attach("lr", stepper); err != nil {
			log.Fatal(err)
		}
		return graph, stepper
	}
	step := func(stepper *schedules.Stepper, score float64) {
		if err := stepper.Observe(score); err != nil {
			log.Fatal(err)
		}
		fmt.Println(stepper.Next())
	}

	graph, stepper := start()
	step(stepper, 0.9)
	step(stepper, 0.8)
	checkpoint, err := graph.Save()
	if err != nil {
		log.Fatal(err)
	}

	graph, stepper = start() // As a new process would.
	if err := graph.Restore(checkpoint); err != nil {
		log.Fatal(err)
	}
	step(stepper, 0.8)
	// Output:
	// 0.1 <nil>
	// 0.05 <nil>
	// 0.025 <nil>
}

func ExampleFixAll() {
	files := fstest.MapFS{"run.toml": {Data: []byte(`lr = { "@schedules" = "constant.v1", rtae = "1e-3" }`)}}
	for _, file := range config.FixAll([]string{"run.toml"}, config.FS(files)).Files {
		fmt.Printf("%s has %d fixes: %s\n", file.Name, len(file.Mended), file.Data)
	}
	// Output: run.toml has 2 fixes: lr = { "@schedules" = "constant.v1", rate = 1e-3 }
}

func ExampleUse() {
	files := fstest.MapFS{
		"run.toml":         {Data: []byte("steps = 20_000\nmodel = { width = 512 }")},
		"model/large.toml": {Data: []byte("width = 2048")},
		"debug.toml":       {Data: []byte("steps = 10")},
	}
	cfg, err := config.Load("run.toml", config.FS(files), config.Use("model=large", "debug.toml"))
	if err != nil {
		log.Fatal(err)
	}
	var run struct {
		Steps int64
		Model struct{ Width int }
	}
	if _, err := cfg.Resolve(&run); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", run)
	// Output: {Steps:10 Model:{Width:2048}}
}

func ExampleDiagnostic_Fix() {
	cfg, err := config.Parse("run.toml", []byte(`[learn_rate]
"@schedules" = "warmup_linear.v1"
initial_rate = 0.01
warmup_steps = 100
total_stpes = 1000
`))
	if err != nil {
		log.Fatal(err)
	}
	for _, diagnostic := range cfg.Lint() {
		fix, ok := diagnostic.Fix()
		if !ok {
			continue
		}
		for _, edit := range fix.Edits {
			at := edit.Place
			fmt.Printf("%s: replace %d:%d to %d:%d by %s\n", at.File, at.Line, at.Column, at.EndLine, at.EndColumn, edit.NewText)
		}
	}
	// Output: run.toml: replace 5:1 to 5:12 by total_steps
}

// The package sweeps, which registers grid.v1, must be imported.
func ExampleConfig_Trial() {
	sweep, err := config.Parse("sweep.toml", []byte(`
model = { width = 512, layers = 6 }

[sweep]
"@sweeps" = "grid.v1"
axes."model.width" = [768, 1024]
axes."model.layers" = [12, 24]
`))
	if err != nil {
		log.Fatal(err)
	}
	count, err := sweep.Trials()
	if err != nil {
		log.Fatal(err)
	}
	for n := range count {
		trial, err := sweep.Trial(n)
		if err != nil {
			log.Fatal(err)
		}
		var model struct{ Layers, Width int }
		if _, err := trial.ResolveAt("model", &model); err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d: %+v\n", n, model)
	}
	// Output:
	// 0: {Layers:12 Width:768}
	// 1: {Layers:12 Width:1024}
	// 2: {Layers:24 Width:768}
	// 3: {Layers:24 Width:1024}
}
