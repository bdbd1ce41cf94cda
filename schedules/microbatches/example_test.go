package microbatches_test

import (
	"fmt"
	"log"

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
