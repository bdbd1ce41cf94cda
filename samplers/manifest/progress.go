package manifest

import (
	"context"
	"io"

	"github.com/regimen/regimen/internal/data/records"
)

// watchedReader stops when its context does, and reports progress to it.
type watchedReader struct {
	ctx         context.Context
	source      io.Reader
	read, total int64
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(buffer)
	r.read += int64(n)
	if report := records.ProgressOf(r.ctx); report != nil {
		report(r.read, r.total)
	}
	return n, err
}

// shardProgress joins the progress of the shards into that of the whole manifest.
type shardProgress struct {
	ctx    context.Context
	report records.Progress // nil if there is nothing to join
	shards []shard          // those that have not been started
	// started is the bytes of the shards that have been started, and total is those of all.
	started, total int64
}

func newShardProgress(ctx context.Context, shards []shard) *shardProgress {
	p := &shardProgress{ctx: ctx, shards: shards}
	if len(shards) > 1 {
		p.report = records.ProgressOf(ctx)
	}
	for _, s := range shards {
		if s.isStream {
			p.total = 0
			break
		}
		p.total += s.size
	}
	return p
}

// next returns the context under which to read the next shard.
func (p *shardProgress) next() context.Context {
	if p.report == nil {
		return p.ctx
	}
	before := p.started
	p.started += p.shards[0].size
	p.shards = p.shards[1:]
	return records.WithProgress(p.ctx, func(read, _ int64) {
		p.started = max(p.started, before+read) // A stream's size shows only as it is read.
		p.report(before+read, p.total)
	})
}
