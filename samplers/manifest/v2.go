package manifest

import (
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

// V2Params are the parameters of [V2].
type V2Params struct {
	Paths   []registry.Path `toml:"paths" validate:"min=1" doc:"Files or patterns such as part-*.jsonl, read in this order. A pattern's files come in natural order, with part-2 before part-10."`
	Fields  []string        `toml:"fields,optional" validate:"unique" doc:"Where the sizes are: columns, JSON paths such as input.0.shape.0, or positions after an id. Needed only where there is a choice."`
	Format  string          `toml:"format,optional" validate:"oneof=jsonl json csv tsv ids numbers parquet" doc:"Without it, the format is told from each file's name and content."`
	MinSize *float64        `toml:"min_size" validate:"finite,gte=0,ltefield=MaxSize" doc:"Samples whose first size is below it are left out."`
	MaxSize *float64        `toml:"max_size" validate:"finite,gte=0" doc:"Samples whose first size is above it are left out."`
}

// V2 is a dataset in several files, which are called shards. Indices run on from one shard to the next.
// It looks for the shards and reads them when first asked, each as [V1] would.
var V2 = registry.Register(samplers.Datasets, "manifest.v2", "Sizes from a manifest in one file or many.", newV2,
	registry.Pure(), registry.Example(`paths = ["train/part-*.jsonl.zst"]
fields = ["duration"]`))

func newV2(p V2Params) (samplers.Dataset, error) {
	return newManifest(p, p, func() ([]shard, error) { return findShards(p.Paths) }), nil
}
