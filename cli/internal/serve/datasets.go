package serve

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/runs"
	"github.com/regimen/regimen/samplers"
)

type datasetCount struct {
	// Samples includes those that the dataset leaves out.
	Samples int `json:"samples"`
}

func countDataset(c *loaded, p pathParams) (*datasetCount, error) {
	sizes, err := c.readDataset(p.Path)
	if err != nil {
		return nil, err
	}
	return &datasetCount{Samples: sizes.SourceLen()}, nil
}

// readDataset returns the sizes of a block.
func (c *loaded) readDataset(path string) (*samplers.Sizes, error) {
	dataset, err := objectAt[samplers.Dataset](c, path)
	if err != nil {
		return nil, err
	}
	sizes, err := dataset.Sizes(context.Background())
	if err != nil {
		return nil, c.checked.Conceal(path, err)
	}
	if sizes == nil {
		return nil, fmt.Errorf("%s has no samples", path)
	}
	return sizes, nil
}

// givenSizes are those of a client's dataset. Without Sizes, its samples have the size 1.
type givenSizes struct {
	// Count is the length of the client's dataset.
	Count int `json:"count"`
	// Sizes are Dims little-endian floats of 64 bits for each sample.
	Sizes []byte `json:"sizes"`
	Dims  int    `json:"dims"`
	// Labels, in place of the other members, name the class of each sample.
	Labels []string `json:"labels"`
}

func (g givenSizes) dataset() (samplers.Dataset, error) {
	if g.Labels != nil {
		return runs.Labels(g.Labels), nil
	}
	return g.decode()
}

func (g givenSizes) decode() (*samplers.Sizes, error) {
	if g.Sizes == nil {
		return samplers.EqualSizes(g.Count)
	}
	return decodeSizes(g.Sizes, g.Dims)
}

// sizesParams say where a loader's sizes come from.
type sizesParams struct {
	givenSizes
	// Dataset is the key path of a block that has the sizes.
	Dataset *string `json:"dataset"`
}

// onlyDataset returns the key path of the config's one block that has sizes, for a sampler that was given none.
func (c *loaded) onlyDataset(samplerPath string) (*string, error) {
	var paths []string
	for _, block := range c.checked.Config().Blocks() {
		// A program may register its own datasets, which have samples and no sizes, under the same registry's name.
		entry := c.checked.Config().Set().Entry(block.Registry, block.Name)
		if block.Outermost && block.Registry == samplers.Datasets.Name() && entry != nil && entry.New != nil {
			paths = append(paths, block.Path)
		}
	}
	if len(paths) == 1 {
		return &paths[0], nil
	}
	advice := "the config has no block of @datasets; give the loader sizes=, with a number for each sample"
	if len(paths) > 1 {
		advice = fmt.Sprintf("the config has several blocks of @datasets (%s); give the loader one, as in sizes=config.build(%q)",
			wording.List(paths, "and"), paths[0])
	}
	return nil, fmt.Errorf("the sampler %s looks at the sizes of the samples, and %s", samplerPath, advice)
}

// sizesOf returns the sizes of the client's dataset, and refuses those of another number of samples.
func (c *loaded) sizesOf(p sizesParams) (sizes *samplers.Sizes, err error) {
	source := "sizes"
	if p.Dataset != nil {
		source = "the block " + *p.Dataset
		sizes, err = c.readDataset(*p.Dataset)
	} else {
		sizes, err = p.decode()
	}
	if err == nil && sizes.SourceLen() != p.Count {
		return nil, fmt.Errorf("the dataset has %s, but %s has %d", wording.Count(p.Count, "sample"), source, sizes.SourceLen())
	}
	return sizes, err
}

func decodeSizes(data []byte, dims int) (*samplers.Sizes, error) {
	const floatSize = 8
	if len(data) == 0 {
		return nil, errors.New("sizes is empty")
	}
	if dims < 1 || dims > len(data) || len(data)%(dims*floatSize) != 0 {
		return nil, fmt.Errorf("%d bytes are not rows of %d sizes", len(data), dims)
	}
	var builder samplers.SizesBuilder
	row := make([]float64, dims)
	index := 0
	for encoded := range slices.Chunk(data, dims*floatSize) {
		for dim := range row {
			row[dim] = math.Float64frombits(binary.LittleEndian.Uint64(encoded[dim*floatSize:]))
		}
		if err := builder.Add(row...); err != nil {
			return nil, fmt.Errorf("sizes[%d]: %w", index, err)
		}
		index++
	}
	return builder.Build()
}
