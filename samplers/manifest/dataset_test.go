package manifest_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
)

func TestItReadsWhenFirstAskedAndOnlyThen(t *testing.T) {
	name := filepath.Join(t.TempDir(), "sizes.txt")
	dataset := open(t, manifest.V1Params{Path: registry.NewPath(nil, name)})
	_, err := dataset.Sizes(t.Context())
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, os.WriteFile(name, []byte("1\n2\n"), 0o600))
	first, err := dataset.Sizes(t.Context())
	require.NoError(t, err)
	require.NoError(t, os.Remove(name))
	second, err := dataset.Sizes(t.Context())
	require.NoError(t, err)
	assert.Same(t, first, second)
}

func TestAFolderIsNoManifest(t *testing.T) {
	path := registry.NewPath(fstest.MapFS{"data/a.txt": {}}, "data")
	_, err := open(t, manifest.V1Params{Path: path}).Sizes(t.Context())
	assert.EqualError(t, err, "data is a folder, not a manifest")
}

func TestBoundsLeaveSamplesOutAndKeepIndices(t *testing.T) {
	params := named("shape", "a 1,5\nb 9,99\nc 9.5,5\nd 2,0\ne 0,5\n").params()
	params.MinSize, params.MaxSize = new(2.0), new(9.0)
	sampler, err := samplers.Registry.Build(registry.Default(), "sortagrad.v1", map[string]any{"batch_size": 8})
	require.NoError(t, err)
	prepared, err := samplers.Prepare(t.Context(), sampler, open(t, params))
	require.NoError(t, err)
	plan, err := prepared.Plan(samplers.Position{WorldSize: 1})
	require.NoError(t, err)
	assert.Equal(t, []int{3, 1}, plan.Batch(0))
	assert.Equal(t, []samplers.Group{{Reason: "below min_size", Samples: []int{0, 4}}, {Reason: "above max_size", Samples: []int{2}}}, plan.Dropped())

	params.MinSize = new(10.0)
	_, err = manifest.V1.New(params)
	assert.ErrorContains(t, err, "min_size")
	params.MaxSize = nil
	_, err = open(t, params).Sizes(t.Context())
	assert.ErrorContains(t, err, "shape: the dataset has no samples left")
}

// long takes several reads.
var long = named("a.txt", strings.Repeat("1234.5678\n", 100_000))

func TestProgressCountsTheBytesOfTheFile(t *testing.T) {
	for _, f := range []file{long, named("a.gz", gzipped(long.text))} {
		var reads []int64
		_, err := open(t, f.params()).Sizes(records.WithProgress(t.Context(), func(read, total int64) {
			assert.EqualValues(t, len(f.text), total)
			reads = append(reads, read)
		}))
		require.NoError(t, err)
		assert.True(t, slices.IsSorted(reads))
		assert.EqualValues(t, len(f.text), slices.Max(reads))
	}
}

func TestCancellingStopsTheReadAndIsNotRemembered(t *testing.T) {
	dataset := open(t, long.params())
	for _, after := range []int64{0, 300_000} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := dataset.Sizes(records.WithProgress(ctx, func(read, total int64) {
			if assert.Less(t, read, total); read > after {
				cancel()
			}
		}))
		cancel()
		assert.ErrorIs(t, err, context.Canceled)
	}
	sizes, err := dataset.Sizes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 100_000, sizes.Len())
}

func TestCancellingStopsTheWaitForAnotherCallersRead(t *testing.T) {
	dataset := open(t, long.params())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := dataset.Sizes(records.WithProgress(t.Context(), func(int64, int64) {
		_, err := dataset.Sizes(cancelled)
		assert.ErrorIs(t, err, context.Canceled)
	}))
	assert.NoError(t, err)
}
