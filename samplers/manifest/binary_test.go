package manifest_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/data/records"
)

func TestParquetWithoutItsPackageNamesTheImport(t *testing.T) {
	fault := named("data", "PAR1\x15\x04").fault(t)
	assert.Contains(t, fault.Cause, `import _ "github.com/regimen/regimen/samplers/manifest/parquet"`)
	assert.Contains(t, named("data", "3\n").as("parquet").fault(t).Cause, `not in the format "parquet"`)

	sizes, err := named("data", "PAR1_a 3\n").read(t)
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{3}}, sizes, "text may start like a Parquet file")
}

// bytesMagic starts a binary format in which each further byte is one sample's length. Its second column has one row.
const bytesMagic = "\x00bytes"

func init() {
	records.RegisterFormat(records.BinaryFormat{Name: "bytes", Magic: bytesMagic, Open: func(file *io.SectionReader) ([]records.Column, error) {
		data, err := io.ReadAll(file)
		lengths := func(yield func([]float64, error) bool) {
			for _, length := range data[len(bytesMagic):] {
				if !yield([]float64{float64(length)}, nil) {
					return
				}
			}
		}
		one := func(yield func([]float64, error) bool) { yield([]float64{1}, nil) }
		return []records.Column{{Name: "length", Values: lengths}, {Name: "short", NotSizes: true, Values: one}}, err
	}})
}

func TestABinaryFormatIsReadByItsColumns(t *testing.T) {
	sizes, err := named("data", bytesMagic+"\x07\x02").read(t)
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{7}, {2}}, sizes)
	assert.Contains(t, named("data", bytesMagic+"\x07\x02", "length", "short").fault(t).Error(), `data:2: field "short": the value is missing`)
}
