package parquet_test

import (
	"bytes"
	"context"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/data/records"
	"github.com/regimen/regimen/registry"
	"github.com/regimen/regimen/samplers/manifest"
	_ "github.com/regimen/regimen/samplers/manifest/parquet"
)

func write[Row any](t testing.TB, rows []Row, options ...parquet.WriterOption) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, parquet.Write(&file, rows, options...))
	return file.Bytes()
}

func paramsFor(file []byte, fields ...string) manifest.V1Params {
	return manifest.V1Params{Path: registry.NewPath(fstest.MapFS{"a.parquet": {Data: file}}, "a.parquet"), Fields: fields}
}

// readWith returns the sizes of all samples, one after another.
func readWith(ctx context.Context, params manifest.V1Params) (all []float64, err error) {
	dataset, err := manifest.V1.New(params)
	if err != nil {
		return nil, err
	}
	sizes, err := dataset.Sizes(ctx)
	if err != nil {
		return nil, err
	}
	for sample := range sizes.Len() {
		for dim := range sizes.Dims() {
			all = append(all, sizes.Size(sample, dim))
		}
	}
	return all, nil
}

type audio struct {
	Frames int64 `parquet:"frames,delta"`
}

type clip struct {
	Text     string   `parquet:"text"`
	Duration *float64 `parquet:"duration,dict"`
	Audio    audio    `parquet:"audio"`
	Tokens   []int32  `parquet:"tokens,list"`
	Bare     []int32  `parquet:"bare"`
	Width    float32  `parquet:"width,split"`
	Price    int32    `parquet:"price,decimal(1:5)"`
}

var clipFields = []string{"duration", "audio.frames", "tokens", "bare", "width", "price"}

// clips returns rows, and their sizes in the order of clipFields.
func clips(count int) (rows []clip, sizes []float64) {
	for i := range count {
		duration := float64(i%7) / 2
		rows = append(rows, clip{"words", &duration, audio{int64(i * i)}, make([]int32, i%5), make([]int32, i%3), float32(i), int32(i)})
		sizes = append(sizes, duration, float64(i*i), float64(i%5), float64(i%3), float64(i), float64(i)/10)
	}
	return rows, sizes
}

// layouts has every codec, with both versions of data pages.
func layouts() (all [][]parquet.WriterOption) {
	for _, codec := range []parquet.WriterOption{
		parquet.Compression(&parquet.Uncompressed), parquet.Compression(&parquet.Snappy), parquet.Compression(&parquet.Gzip),
		parquet.Compression(&parquet.Brotli), parquet.Compression(&parquet.Zstd), parquet.Compression(&parquet.Lz4Raw),
	} {
		for _, version := range []int{1, 2} {
			all = append(all, []parquet.WriterOption{codec, parquet.DataPageVersion(version)})
		}
	}
	return all
}

func TestReadsEveryLayout(t *testing.T) {
	rows, want := clips(9000)
	for i, layout := range layouts() {
		file := write(t, rows, append(layout, parquet.MaxRowsPerRowGroup(5000))...)
		sizes, err := readWith(t.Context(), paramsFor(file, clipFields...))
		require.NoError(t, err, "layout %d", i)
		require.Equal(t, want, sizes, "layout %d", i)
	}
}

func TestChoosesTheFieldAsForText(t *testing.T) {
	type (
		lengths struct {
			Text   string
			Words  []string
			Length int
		}
		tokens  struct{ Tokens []int32 }
		rates   struct{ Rate int }
		ids     struct{ ID int }
		indexed struct{ Utterance, Length int }
	)
	pandas := parquet.KeyValueMetadata("pandas", `{"index_columns": ["Utterance"]}`)
	for name, c := range map[string]struct {
		file   []byte
		fields []string
		size   float64
		fault  string
	}{
		"a size":          {file: write(t, []lengths{{"a", []string{"a"}, 4}}), size: 4},
		"a list":          {file: write(t, []tokens{{[]int32{5, 5}}, {}}), size: 2},
		"a shape":         {file: write(t, []tokens{{[]int32{5, 5}}, {[]int32{6, 6}}}), fault: "it may be a shape"},
		"a doubt":         {file: write(t, []rates{{8}}), fault: `a.parquet:1: the name of the field "Rate" does not say`},
		"another case":    {file: write(t, []rates{{8}}), fields: []string{"rate"}, size: 8},
		"pandas' index":   {file: write(t, []indexed{{9, 4}}, pandas), size: 4},
		"an id beside it": {file: write(t, []struct{ ID, Length int }{{9, 4}}), size: 4},
		"other lists":     {file: write(t, []struct{ Labels []int32 }{{[]int32{5}}, {}}), fault: "--fields"},
		"a choice":        {file: write(t, []indexed{{9, 4}}), fault: `the numeric fields found are "Utterance" and "Length"`},
		"an id":           {file: write(t, []ids{{8}}), fault: "looks like an id"},
		"row numbers":     {file: write(t, []rates{{0}, {1}, {2}}), fault: "--fields"},
		"missing":         {file: write(t, []rates{{8}}), fields: []string{"x"}, fault: `field "x": it is missing`},
		"twice":           {file: write(t, []rates{{8}}), fields: []string{"Rate", "rate"}, fault: "asked for twice"},
		"text":            {file: write(t, []lengths{{}}), fields: []string{"Text"}, fault: "its type is STRING"},
		"negative":        {file: write(t, []rates{{8}, {-1}}), fields: []string{"Rate"}, fault: `a.parquet:2: field "Rate": -1 is negative`},
		"null":            {file: write(t, []clip{{}}), fields: clipFields, fault: `a.parquet:1: field "duration": the value is missing`},
	} {
		t.Run(name, func(t *testing.T) {
			sizes, err := readWith(t.Context(), paramsFor(c.file, c.fields...))
			if c.fault != "" {
				require.ErrorContains(t, err, c.fault)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, c.size, sizes[0])
		})
	}
}

// streams hides every method of its files but those of fs.File.
type streams struct{ fs.FS }

func (s streams) Open(name string) (fs.File, error) {
	file, err := s.FS.Open(name)
	return struct{ fs.File }{file}, err
}

func TestReadsAStream(t *testing.T) {
	for name, textBytes := range map[string]int{"in memory": 1, "through a temporary file": 33 << 20} {
		t.Run(name, func(t *testing.T) {
			rows, want := clips(3)
			rows[1].Text = strings.Repeat("a", textBytes)
			files := streams{fstest.MapFS{"data": {Data: write(t, rows)}}}
			sizes, err := readWith(t.Context(), manifest.V1Params{Path: registry.NewPath(files, "data"), Fields: clipFields})
			require.NoError(t, err)
			assert.Equal(t, want, sizes)
		})
	}
}

func TestReadsOnlyTheColumnsThatItNeeds(t *testing.T) {
	rows, want := clips(100)
	file := write(t, rows)
	text := findChunk(t, file, 0, 0)
	clear(file[text.DataPageOffset+1:][:text.TotalCompressedSize-1])
	sizes, err := readWith(t.Context(), paramsFor(file, clipFields...))
	require.NoError(t, err)
	assert.Equal(t, want, sizes)
}

func TestStopsWithItsContext(t *testing.T) {
	rows, _ := clips(100)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := readWith(records.WithProgress(ctx, func(int64, int64) { cancel() }), paramsFor(write(t, rows), "width"))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestLongColumnsKeepTheirOrderAndBounds(t *testing.T) {
	type sample struct{ Length int }
	var rows []sample
	var want []float64
	for i := range 80_000 {
		length := i * 7 % 30_011
		rows = append(rows, sample{length})
		if length >= 2 && length <= 30_000 {
			want = append(want, float64(length))
		}
	}
	params := paramsFor(write(t, rows))
	params.MinSize = new(2.0)
	params.MaxSize = new(30_000.0)
	sizes, err := readWith(t.Context(), params)
	require.NoError(t, err)
	require.Equal(t, want, sizes)
}

func TestShardsMustHaveTheSameField(t *testing.T) {
	files := fstest.MapFS{
		"1.parquet": {Data: write(t, []struct{ Length int }{{4}, {5}})},
		"2.parquet": {Data: write(t, []struct{ Frames int }{{6}, {7}})},
	}
	dataset, err := manifest.V2.New(manifest.V2Params{Paths: []registry.Path{registry.NewPath(files, "*.parquet")}})
	require.NoError(t, err)
	_, err = dataset.Sizes(t.Context())
	assert.ErrorContains(t, err, `2.parquet:1: the sizes are in "Frames" here, but in "Length" in 1.parquet`)
}
