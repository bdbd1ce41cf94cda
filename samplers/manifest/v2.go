package manifest

import (
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
)

// V2Params are the parameters of [V2].
type V2Params struct {
	Paths      []registry.Path `toml:"paths" validate:"min=1" doc:"Files or patterns such as part-*.jsonl, read in this order."`
	Fields     []string        `toml:"fields,optional" validate:"unique" doc:"Where the sizes are: columns, JSON paths such as input.0.shape.0, or positions after an id. Needed only where there is a choice."`
	Format     string          `toml:"format,optional" validate:"oneof=jsonl json columns csv tsv ids segments numbers parquet" doc:"Without it, the format is told from each file's name and content."`
	MinSize    *float64        `toml:"min_size" validate:"finite,gte=0,ltefield=MaxSize" doc:"Samples whose first size is below it are left out."`
	MaxSize    *float64        `toml:"max_size" validate:"finite,gte=0" doc:"Samples whose first size is above it are left out."`
	Order      string          `toml:"order,optional" validate:"oneof=natural bytes" doc:"The order of a pattern's files: natural has part-2 before part-10, and bytes after it. Needed only where the two differ."`
	Quotes     string          `toml:"quotes,optional" validate:"oneof=enclose text" doc:"Whether a table's quotes enclose cells or are text. Needed only where the rows leave that open."`
	KeepTotals bool            `toml:"keep_totals,optional" doc:"Every row is a sample, even one that looks like the total of others."`
}

// V2 is a dataset in several files, which are called shards. Indices run on from one shard to the next.
// It looks for the shards and reads them when first asked, each as [V1] would.
var V2 = registry.Register(samplers.Datasets, "manifest.v2", "Sizes from a manifest in one file or many.", newV2,
	registry.Pure(), registry.Example(`paths = ["train/part-*.jsonl.zst"]
fields = ["duration"]`))

func newV2(p V2Params) (samplers.Dataset, error) {
	return newManifest(p, p, func() ([]shard, error) { return findShards(p.Paths, p.Order) }), nil
}
