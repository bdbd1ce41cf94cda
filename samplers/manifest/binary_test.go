package manifest_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers/manifest"
)

func TestParquetWithoutItsPackageNamesTheImport(t *testing.T) {
	fault := named("data", "PAR1\x15\x04").fault(t)
	assert.Contains(t, fault.Cause, `import _ "github.com/regimen/regimen/samplers/manifest/parquet"`)
	assert.Contains(t, named("data", "3\n").as("parquet").fault(t).Cause, `not in the format "parquet"`)

	sizes, err := named("data", "PAR1_a 3\n").read(t)
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{3}}, sizes, "text may start like a Parquet file")
}

func TestAPluginAddsABinaryFormat(t *testing.T) {
	const magic = "\x00bytes"
	manifest.RegisterFormat(manifest.Format{Name: "bytes", Magic: magic, Open: func(file *io.SectionReader) ([]manifest.Column, error) {
		data, err := io.ReadAll(file)
		lengths := func(yield func([]float64, error) bool) {
			for _, length := range data[len(magic):] {
				if !yield([]float64{float64(length)}, nil) {
					return
				}
			}
		}
		one := func(yield func([]float64, error) bool) { yield([]float64{1}, nil) }
		return []manifest.Column{{Name: "length", Values: lengths}, {Name: "short", Other: true, Values: one}}, err
	}})
	sizes, err := named("data", magic+"\x07\x02").read(t)
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{7}, {2}}, sizes)
	assert.Contains(t, named("data", magic+"\x07\x02", "length", "short").fault(t).Error(), `data:2: field "short": the value is missing`)
	assert.Panics(t, func() { manifest.RegisterFormat(manifest.Format{Name: "bytes"}) })
}
