package microbatches_test

import (
	"fmt"
	"log"
	"math"

	"github.com/regimen/regimen/schedules/microbatches"
)

func ExampleTracker() {
	ramp, err := microbatches.RampupV1.New(microbatches.RampupV1Params{
		MicroBatchSize: 4, DataParallelSize: 8,
		StartGlobalBatchSize: 32, BatchSizeIncrement: 32, GlobalBatchSize: 96, RampupSamples: 128,
	})
	if err != nil {
		log.Fatal(err)
	}
	var tracker microbatches.Tracker
	if err := tracker.Init(ramp); err != nil {
		log.Fatal(err)
	}
	for range 4 {
		batch := tracker.Batch()
		fmt.Printf("after %d samples: size %d, microbatches %d\n", tracker.Consumed(), batch.GlobalSize, batch.NumMicrobatches)
		if err := tracker.Advance(); err != nil {
			log.Fatal(err)
		}
	}
	// Output:
	// after 0 samples: size 32, microbatches 1
	// after 32 samples: size 32, microbatches 1
	// after 64 samples: size 64, microbatches 2
	// after 128 samples: size 96, microbatches 3
}

func ExampleRamp() {
	calculator, err := microbatches.StepwiseV1.New(microbatches.StepwiseV1Params{
		MicroBatchSize: 4, DataParallelSize: 8, Schedule: "0:128 1M:256 1T:512",
	})
	if err != nil {
		log.Fatal(err)
	}
	ramp := microbatches.NewRamp(calculator, 0, 0)
	for step := int64(0); step < math.MaxInt64; step = ramp.NextChange() {
		batch, err := ramp.AdvanceTo(step)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("step %d, after %d samples: size %d\n", step, ramp.Consumed(), batch.GlobalSize)
	}
	// Output:
	// step 0, after 0 samples: size 128
	// step 7813, after 1000064 samples: size 256
	// step 3906253907, after 1000000000128 samples: size 512
}
