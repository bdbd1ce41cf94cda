package mixtures

import (
	"cmp"
	"errors"
	"math"

	"github.com/regimen/regimen/internal/mixing"
)

// A position counts only the samples that the job gets. A stage also makes the draws that a skip passes over.

// gap is a skip in samples: so many draws are passed over, just before the one at a position.
type gap struct{ position, samples int64 }

func gapsOf(p V1Params) (gaps []gap, _ error) {
	const mostSkipped = 1 << 60
	var skipped int64
	for _, skip := range mixing.Skips(p.Skips).Before(math.MaxInt64) {
		start, errStart := p.Run.Samples(skip.At)
		end, errEnd := p.Run.Samples(min(skip.At, math.MaxInt64-skip.Steps) + skip.Steps)
		if err := cmp.Or(errStart, errEnd); err != nil {
			return nil, err
		}
		if end-start > mostSkipped-skipped {
			return nil, errors.New("the count of skipped samples overflows")
		}
		skipped += end - start
		gaps = append(gaps, gap{position: start, samples: end - start})
	}
	return gaps, nil
}

// skipped returns the samples of the gaps at the positions from first up to and including last.
func (m *v1) skipped(first, last int64) (samples int64) {
	for _, g := range m.gaps {
		if g.position >= first && g.position <= last {
			samples += g.samples
		}
	}
	return samples
}

// drawsOf returns how many draws a stage has made once the job has got the samples before a position.
func (m *v1) drawsOf(s *stage, position int64) int64 {
	return position - s.start + m.skipped(s.start, position-1)
}

// takeOffSkipped takes the draws in the gaps before a position off each source's count.
func (m *v1) takeOffSkipped(counts []int64, position int64) {
	for _, g := range m.gaps {
		if g.position < position {
			due := &m.stages[m.stageAt(g.position)]
			before := m.drawsOf(due, g.position)
			due.addCounts(counts, before+g.samples, -1)
			due.addCounts(counts, before, 1)
		}
	}
}
