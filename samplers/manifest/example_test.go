package manifest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers/manifest"
)

func Example() {
	files := fstest.MapFS{"train.jsonl": {Data: []byte(`{"audio": "a.wav", "duration": 3.52}
{"audio": "b.wav", "duration": 41.0}
{"audio": "c.wav", "duration": 7.25}
`)}}
	params := manifest.V1.Defaults()
	params.Path, params.MaxSize = registry.NewPath(files, "train.jsonl"), new(30.0)
	dataset, err := manifest.V1.New(params)
	if err != nil {
		log.Fatal(err)
	}
	sizes, err := dataset.Sizes(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	for sample := range sizes.Len() {
		fmt.Println("record", sizes.Index(sample), "lasts", sizes.Size(sample, 0))
	}
	// Output:
	// record 0 lasts 3.52
	// record 2 lasts 7.25
}

func ExampleError() {
	files := fstest.MapFS{"images.csv": {Data: []byte("file,width,height\na.png,640,480\nb.png,800,-1\n")}}
	dataset, err := manifest.V1.New(manifest.V1Params{Path: registry.NewPath(files, "images.csv"), Fields: []string{"width", "height"}})
	if err != nil {
		log.Fatal(err)
	}
	_, err = dataset.Sizes(context.Background())
	if fault, ok := errors.AsType[*manifest.Error](err); ok {
		fmt.Println(fault.Line, fault.Field)
		fmt.Println(fault)
	}
	// Output:
	// 3 height
	// images.csv:3: field "height": "-1" is negative
}
