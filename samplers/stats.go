package samplers

// Stats sums up a plan over all ranks. Sizes are the samples' first.
type Stats struct {
	WorldSize int `json:"world_size"`
	// BatchesPerRank is the most that any rank has, which matters only if repeats are left out.
	BatchesPerRank int `json:"batches_per_rank"`
	Batches        int `json:"batches"`
	// Samples counts every use of a sample.
	Samples int `json:"samples"`
	// Dropped and Repeated are of the whole epoch, also in a plan that resumes it.
	Dropped  int `json:"dropped"`
	Repeated int `json:"repeated"`
	// Padding is 1 - real size / padded size, where a batch is padded to its longest sample.
	Padding float64 `json:"padding"`
	// LargestBatch is the most samples in a batch.
	LargestBatch int `json:"largest_batch"`
	// LargestPaddedSize is the greatest count times longest size of a batch.
	LargestPaddedSize float64 `json:"largest_padded_size"`
	// LargestTotalSize is the greatest sum of sizes of a batch, which is what packed batches take.
	LargestTotalSize float64 `json:"largest_total_size"`
}

// Stats reads the batches of all ranks.
func (p *Plan) Stats() Stats {
	stats := Stats{
		WorldSize:      p.worldSize,
		BatchesPerRank: p.mostBatches(),
		Dropped:        countSamples(p.sizes.leftOut) + countSamples(p.layout.Dropped),
		Repeated:       countSamples(p.layout.Repeated),
	}
	var allReal, allPadded float64
	for batch := range p.everyBatch {
		if len(batch) == 0 {
			continue // It held only repeats.
		}
		stats.Batches++
		var total, longest float64
		for _, sample := range batch {
			size := p.sizes.first(sample)
			total += size
			longest = max(longest, size)
		}
		padded := float64(longest * float64(len(batch)))
		allReal += total
		allPadded += padded
		stats.Samples += len(batch)
		stats.LargestBatch = max(stats.LargestBatch, len(batch))
		stats.LargestPaddedSize = max(stats.LargestPaddedSize, padded)
		stats.LargestTotalSize = max(stats.LargestTotalSize, total)
	}
	if allReal < allPadded {
		stats.Padding = 1 - allReal/allPadded
	}
	return stats
}

func countSamples(groups []Group) (count int) {
	for _, group := range groups {
		count += len(group.Samples)
	}
	return count
}
