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
		if fmt.Println(size); size == 32 {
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
