package records

import "context"

// Progress is told the bytes of a manifest that have been read, and the size of all its files, or 0 if that is unknown.
type Progress func(read, total int64)

type progressKey struct{}

// WithProgress returns a context under which reading a manifest calls report now and then.
func WithProgress(ctx context.Context, report Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// ProgressOf returns what was given to [WithProgress], or nil.
func ProgressOf(ctx context.Context) Progress {
	report, _ := ctx.Value(progressKey{}).(Progress)
	return report
}
