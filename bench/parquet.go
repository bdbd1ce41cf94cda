package main

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/parquet-go/parquet-go"

	_ "github.com/regimen/regimen/samplers/manifest/parquet" // It lets a manifest be a Parquet file.
)

// parquetRow compares the reading of one column of a Parquet file with pyarrow's.
func (b *bench) parquetRow() row {
	file := writeParquet(b.dir, million)
	return row{
		what: "Reading one column of a Parquet manifest", peer: "pyarrow, on one thread", goal: "0.2",
		ours: func() work { return reading(file) }, task: "parquet", input: file,
	}
}

// writeParquet writes durations beside some 300 bytes of text each. As in pyarrow's files by
// default, the pages are compressed with snappy, and the durations may be null and have a dictionary.
func writeParquet(dir string, count int) string {
	type sample struct {
		Text     string   `parquet:"text"`
		Duration *float64 `parquet:"duration,dict"`
	}
	random := rand.New(rand.NewPCG(1, 1))
	var file bytes.Buffer
	writer := parquet.NewGenericWriter[sample](&file, parquet.Compression(&parquet.Snappy))
	var text []byte
	for range count {
		text = text[:0]
		for range 30 {
			text = strconv.AppendInt(append(text, " spoken"...), random.Int64N(1000), 10)
		}
		duration := math.Round(1000+29000*random.Float64()) / 1000
		must(writer.Write([]sample{{string(text), &duration}}))
	}
	check(writer.Close())
	return writeFile(dir, "manifest.parquet", file.Bytes())
}
