package manifest_test

import (
	"bytes"
	"compress/gzip"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers"
	"github.com/regimen/regimen/samplers/manifest"
)

// file is a manifest, and what a config says about it.
type file struct {
	name, text string
	fields     []string
	format     string
	quotes     string
	keepTotals bool
}

func named(name, text string, fields ...string) file {
	return file{name: name, text: text, fields: fields}
}

func (f file) as(format string) file {
	f.format = format
	return f
}

func (f file) quoting(quotes string) file {
	f.quotes = quotes
	return f
}

func (f file) keepingTotals() file {
	f.keepTotals = true
	return f
}

func (f file) naming(fields ...string) file {
	f.fields = fields
	return f
}

func (f file) params() manifest.V1Params {
	path := registry.NewPath(fstest.MapFS{f.name: {Data: []byte(f.text)}}, f.name)
	return manifest.V1Params{Path: path, Fields: f.fields, Format: f.format, Quotes: f.quotes, KeepTotals: f.keepTotals}
}

func open(t testing.TB, params manifest.V1Params) samplers.Dataset {
	t.Helper()
	dataset, err := manifest.V1.New(params)
	require.NoError(t, err)
	return dataset
}

// read returns the sizes of each sample.
func (f file) read(t testing.TB) ([][]float64, error) {
	t.Helper()
	sizes, err := open(t, f.params()).Sizes(t.Context())
	if err != nil {
		return nil, err
	}
	samples := make([][]float64, sizes.Len())
	for sample := range samples {
		for dim := range sizes.Dims() {
			samples[sample] = append(samples[sample], sizes.Size(sample, dim))
		}
	}
	return samples, nil
}

func (f file) fault(t testing.TB) *manifest.Error {
	t.Helper()
	sizes, err := f.read(t)
	var fault *manifest.Error
	require.ErrorAs(t, err, &fault, "%s, %.200q, gave %v", f.name, f.text, sizes[:min(5, len(sizes))])
	return fault
}

func gzipped(text string) string {
	var buffer bytes.Buffer
	writer := gzip.NewWriter(&buffer)
	_, _ = writer.Write([]byte(text)) // A buffer takes everything.
	_ = writer.Close()
	return buffer.String()
}
