package microbatches

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// StepwiseV1Params are the parameters of [StepwiseV1].
type StepwiseV1Params struct {
	MicroBatchSize   int64  `toml:"micro_batch_size" validate:"gte=1,lte=2147483647" doc:"Samples in one forward pass of one rank."`
	DataParallelSize int64  `toml:"data_parallel_size" validate:"gte=1,lte=2147483647" doc:"The number of data-parallel ranks."`
	Schedule         string `toml:"schedule" doc:"THRESHOLD:SIZE pairs such as \"0:768 250B:1536\", one of them at 0. K, M, B and T stand for thousands to trillions."`
	SeqLength        *int64 `toml:"seq_length" validate:"gte=1" doc:"Tokens in a sample. With it, thresholds count tokens, not samples."`
}

// StepwiseV1 is Megatron-LM's StepBatchsizeNumMicroBatchesCalculator.
// A stage before the final one that cannot be split is an error only when it is reached.
var StepwiseV1 = registry.Register(Registry, "stepwise.v1", "A batch size that changes at given thresholds.", newStepwise, registry.Pure(),
	registry.Example(`micro_batch_size = 4
data_parallel_size = 8
schedule = "0:128 30K:256 100K:512"`))

// Validate checks the schedule's text, and that its final size can be split.
func (p StepwiseV1Params) Validate() error {
	_, err := p.stages()
	return blame("schedule", err)
}

type stage struct {
	from    int64 // the consumed samples at which the stage starts
	size    int64
	written string // the pair as the user wrote it, for messages
}

func (p StepwiseV1Params) splitter() splitter {
	return splitter{micro: p.MicroBatchSize, ranks: p.DataParallelSize}
}

func (p StepwiseV1Params) stages() ([]stage, error) {
	var stages []stage
	isSeparator := func(r rune) bool { return r == ',' || unicode.IsSpace(r) }
	for pair := range strings.FieldsFuncSeq(p.Schedule, isSeparator) {
		threshold, size, _ := strings.Cut(pair, ":")
		from, fromOK := parseCount(threshold)
		global, globalOK := parseCount(size)
		if !fromOK || !globalOK {
			return nil, fmt.Errorf("%q is not THRESHOLD:SIZE, such as 250B:1536", pair)
		}
		if global == 0 {
			return nil, fmt.Errorf("the batch size of %q must be at least 1", pair)
		}
		if p.SeqLength != nil {
			from /= *p.SeqLength
		}
		stages = append(stages, stage{from: from, size: global, written: pair})
	}
	slices.SortStableFunc(stages, func(a, b stage) int { return cmp.Compare(a.from, b.from) })
	if len(stages) == 0 || stages[0].from != 0 {
		return nil, errors.New("one threshold must be 0, to give the size at the start")
	}
	for i := 1; i < len(stages); i++ {
		if stages[i].from == stages[i-1].from {
			return nil, fmt.Errorf("%q and %q start at the same sample", stages[i-1].written, stages[i].written)
		}
	}
	if err := p.splitter().check(stages[len(stages)-1].size); err != nil {
		return nil, err
	}
	return stages, nil
}

// parseCount reads a number such as 768 or 1.5B. It multiplies in floats and truncates, as Megatron does.
func parseCount(text string) (int64, bool) {
	scale := 1.0
	if last := len(text) - 1; last > 0 {
		if power := strings.Index("KMBT", strings.ToUpper(text[last:])); power >= 0 {
			text = text[:last]
			scale = math.Pow10(3 * (power + 1))
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, false
	}
	count := number * scale
	inRange := count >= 0 && count < 1<<62
	// Only a number with a suffix may have a fraction.
	wellFormed := scale > 1 || count == math.Trunc(count)
	return int64(count), inRange && wellFormed
}

type stepwise struct {
	p      StepwiseV1Params
	stages []stage
}

func newStepwise(p StepwiseV1Params) (Calculator, error) {
	stages, err := p.stages()
	return &stepwise{p: p, stages: stages}, err
}

func (s *stepwise) Params() any { return s.p }

func (s *stepwise) At(consumed int64) (Batch, error) {
	current := s.stages[max(0, s.next(consumed)-1)]
	return s.p.splitter().split(current.size, consumed)
}

// next returns the position of the first stage that has not been reached.
func (s *stepwise) next(consumed int64) int {
	return sort.Search(len(s.stages), func(i int) bool { return s.stages[i].from > consumed })
}

func (s *stepwise) HoldsUntil(consumed int64) int64 {
	if next := s.next(consumed); next < len(s.stages) {
		return s.stages[next].from
	}
	return math.MaxInt64
}

// Lint follows the run from stage to stage. A stage that cannot be split counts at its own size, as it did on fewer ranks.
func (s *stepwise) Lint(pass *registry.Pass) {
	var step, consumed int64
	var failure error // why the run fails at failingStep
	var failingStep int64
	var indivisible []string
	for i, current := range s.stages[:len(s.stages)-1] {
		next := s.stages[i+1]
		steps := stepcount.ToReach(next.from, consumed, current.size)
		// One step can leap over a whole stage, whose size then does no harm.
		if _, err := s.p.splitter().split(current.size, consumed); err != nil && steps > 0 {
			if failure == nil {
				failure = err
				failingStep = step
			}
			indivisible = append(indivisible, strconv.Quote(current.written))
		}
		step += steps
		consumed += steps * current.size
		if pass.Span.Bounded() && step >= pass.Span.End {
			warnUnreached(pass, next, step)
			break
		}
	}
	if failure != nil {
		const mostShown = 5
		if len(indivisible) > mostShown {
			indivisible = append(indivisible[:mostShown], "later stages")
		}
		remedy := fmt.Sprintf("use a multiple of %d in %s", s.p.splitter().unit(), wording.List(indivisible, "and"))
		warnIndivisible(pass, "schedule", failingStep, failure, remedy)
	}
}

func warnUnreached(pass *registry.Pass, unreached stage, step int64) {
	pass.Report(registry.Warning{
		Code:  diag.NeverReached,
		Param: "schedule",
		Message: fmt.Sprintf("the stage %q would start at step %d, but the run has %d steps",
			unreached.written, step, pass.Span.End),
		Hint: "lower the threshold, or set seq_length if the thresholds count tokens",
	})
}
