package schedules

// ScoreDirection is an optional interface of a schedule that compares scores. With it, a caller that
// knows which way its scores improve can refuse a schedule that would read them backwards.
type ScoreDirection interface {
	// HigherIsBetter reports whether the schedule takes a rising score for progress.
	HigherIsBetter() bool
}
