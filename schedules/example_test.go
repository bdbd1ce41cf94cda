package schedules_test

import (
	"fmt"
	"log"

	"github.com/regimen/regimen/schedules"
)

func Example() {
	params := schedules.WarmupCosineV1.Defaults()
	params.MaxRate, params.WarmupSteps, params.TotalSteps = 0.1, 100, 1000
	schedule, err := schedules.WarmupCosineV1.New(params)
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range []int64{50, 100, 550, 1000} {
		rate, err := schedule.At(schedules.Progress{Step: step})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d: %.3f\n", step, rate)
	}
	// Output:
	// 50: 0.050
	// 100: 0.100
	// 550: 0.050
	// 1000: 0.000
}

func ExampleValues() {
	schedule, err := schedules.CompoundingV1.New(schedules.CompoundingV1Params{Start: 4, Stop: 32, Compound: 2})
	if err != nil {
		log.Fatal(err)
	}
	for size, err := range schedules.Values(schedule, 0, 1) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(size)
		if size == 32 {
			break
		}
	}
	// Output:
	// 4
	// 8
	// 16
	// 32
}

func ExampleStepper() {
	base, err := schedules.ConstantV1.New(schedules.ConstantV1Params{Rate: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	plateau, err := schedules.PlateauV1.New(schedules.PlateauV1Params{MaxPatience: 2, Scale: 0.5, Schedule: base})
	if err != nil {
		log.Fatal(err)
	}
	stepper := schedules.NewStepper(plateau)
	for _, accuracy := range []float64{0.6, 0.7, 0.7, 0.65} {
		if err := stepper.Observe(accuracy); err != nil {
			log.Fatal(err)
		}
		fmt.Println(stepper.Next())
	}
	// Output:
	// 0.1 <nil>
	// 0.1 <nil>
	// 0.1 <nil>
	// 0.05 <nil>
}

func ExampleEvents() {
	params := schedules.WarmupStableDecayV1.Defaults()
	params.MaxRate = 0.1
	params.WarmupSteps = 100
	params.DecaySteps = 200
	params.TotalSteps = 1000
	schedule, err := schedules.WarmupStableDecayV1.New(params)
	if err != nil {
		log.Fatal(err)
	}
	for _, event := range schedules.Events(schedule) {
		fmt.Println(event.Step, event.What)
	}
	// Output:
	// 100 the warm-up ends
	// 800 the decay begins
	// 1000 the decay ends
}

func ExampleHasWave() {
	wave, err := schedules.CyclicTriangularV1.New(schedules.CyclicTriangularV1Params{MaxLR: 1, Period: 50})
	if err != nil {
		log.Fatal(err)
	}
	capped, err := schedules.ClampV1.New(schedules.ClampV1Params{Schedule: wave, Max: new(0.8)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schedules.HasWave(capped))
	// Output: true
}

func ExamplePiecewise() {
	schedule, err := schedules.MultiStepV1.New(schedules.MultiStepV1Params{BaseRate: 1, Milestones: []int64{30, 60}, Gamma: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	if piecewise, ok := schedule.(schedules.Piecewise); ok {
		fmt.Println(piecewise.HoldsUntil(45))
	}
	// Output: 60
}

func ExampleReplay() {
	base, err := schedules.ConstantV1.New(schedules.ConstantV1Params{Rate: 0.1})
	if err != nil {
		log.Fatal(err)
	}
	plateau, err := schedules.PlateauV1.New(schedules.PlateauV1Params{MaxPatience: 1, Scale: 0.5, Schedule: base})
	if err != nil {
		log.Fatal(err)
	}
	accuracies := []schedules.Score{{Step: 1000, Value: 0.7}, {Step: 2000, Value: 0.6}, {Step: 3000, Value: 0.6}}
	replay, err := schedules.NewReplay(plateau, accuracies)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(replay.AdvanceTo(1999))
	fmt.Println(replay.AdvanceTo(1e12))
	// Output:
	// 0.1 <nil>
	// 0.025 <nil>
}
