package cli

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/regimen/regimen/internal/data/memory"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/samplers"
)

// printBatches prints each batch as a JSON array on its own line. An epoch can have millions, so one buffer serves them all.
func printBatches(out io.Writer, plan *samplers.Plan) (err error) {
	defer memory.Catch(&err)
	var line []byte
	for _, batch := range plan.All() {
		line = appendBatch(line[:0], batch)
		if _, err := out.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// appendBatch appends a line such as [38,47,10].
func appendBatch(line []byte, batch []int) []byte {
	line = append(line, '[')
	for i, index := range batch {
		if i > 0 {
			line = append(line, ',')
		}
		const longestEntry = len("2147483647]\n")
		line = strconv.AppendInt(memory.Grow(line, longestEntry), int64(index), 10)
	}
	return append(line, ']', '\n')
}

func printStats(out io.Writer, plan *samplers.Plan, format string) (err error) {
	defer memory.Catch(&err)
	stats := plan.Stats()
	if format == "json" {
		return printJSON(out, stats)
	}
	size := func(size float64) string { return wording.Rounded(withoutNoise(size), 'g', 7) }
	padding := math.Round(stats.Padding*1e11) / 1e9 // It is a difference of sums, whose noise does not shrink with it.
	_, err = fmt.Fprintf(out, `ranks            %d
batches a rank   %d
batches          %d
samples          %d
dropped          %d
repeated         %d
padding          %s%%, if a batch is padded to its longest sample
largest batch    %d samples; size %s padded, %s in sum
`, stats.WorldSize, stats.BatchesPerRank, stats.Batches, stats.Samples, stats.Dropped, stats.Repeated,
		wording.Rounded(padding, 'f', 2), stats.LargestBatch,
		size(stats.LargestPaddedSize), size(stats.LargestTotalSize))
	return err
}
