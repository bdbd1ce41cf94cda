package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/engine/typed"
	"github.com/regimen/regimen/internal/stepcount"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
)

var implausibleSize = Rule{
	Code: diag.ImplausibleSize,
	Summary: "A size that no recipe has: a learning rate that peaks above 100 or below 5e-9, a product of two rates, " +
		"or a batch or a length that seems to count tokens.",
	Check: func(pass *Pass) { checkPlainRates(pass, pass.Root) },
}

// notOfThePeak are words beside which a rate may be tiny, or which make the number no rate at all.
var notOfThePeak = strings.Fields("min minimum end final last init initial start warmup floor stop n num step steps iter iters epoch epochs every patience")

// checkPlainRates judges the rates that are plain numbers. One that a reference passes on is judged where it arrives.
func checkPlainRates(pass *Pass, v *typed.Value) {
	if block := pass.Binder.BlockOf(v.Block); block != nil && block.Entry != nil && block.Entry.Registry.WholeRules != nil {
		return
	}
	for i := range v.Items {
		if item := &v.Items[i]; !item.Node.IsContainer() || !item.Node.IsAlias() {
			checkPlainRates(pass, item)
		}
	}
	n := v.Node
	if n.Kind != tree.Int && n.Kind != tree.Float || n.Referenced || n.IsDefault || n.IsSecret() {
		return
	}
	words := wordsOf(n.Key)
	if len(words) == 0 || !slices.Contains(RateWords, words[len(words)-1]) || hasAny(words, notOfThePeak) || hasAny(words, FactorWords) {
		return
	}
	rate, _ := n.Value.(float64)
	if whole, isWhole := n.Value.(int64); isWhole {
		rate = float64(whole)
	}
	if hint := stepcount.DoubtRate(rate); hint != "" {
		pass.warn(n.Def(), "no recipe has a learning rate of %.3g", rate).Under(n.Label()).WithHint(hint)
	}
}

var batchMismatch = Rule{
	Code: "batch-mismatch",
	Summary: "The batch of the config's one sampler for training does not divide the batch of its run, so no number of ranks and no accumulation gives that. " +
		"Or the config's one calculator of microbatches has another batch than the run.",
	Check: checkBatches,
}

var forEvaluation = strings.Fields("val valid validation dev eval evaluation test predict inference")

func checkBatches(pass *Pass) {
	type (
		countedRun interface {
			IsSampled() bool
			Steps() int64
			Samples(step int64) (int64, error)
		}
		fixedSampler interface{ FixedBatchSize() (int, bool) }
	)
	var runs, samplers, calculators []*bind.Block
	for _, block := range pass.Binder.Blocks {
		switch marker := block.Node.Marker(); {
		case marker == nil:
		case marker.Key == "@mixtures":
			return // It makes the run's batches itself.
		case marker.Key == "@microbatches" && block.Node.Get("global_batch_size") != nil:
			calculators = append(calculators, block)
		case marker.Key == "@runs":
			runs = append(runs, block)
		case marker.Key == "@samplers" && !hasAny(wordsOf(block.Node.Path()), forEvaluation):
			samplers = append(samplers, block)
		}
	}
	if len(runs) != 1 || hasSecret(runs[0]) {
		return
	}
	run, isCounted := runs[0].Object.(countedRun)
	if !isCounted || run.IsSampled() {
		return
	}
	first, errFirst := run.Samples(1)
	all, errAll := run.Samples(run.Steps())
	if errFirst != nil || errAll != nil {
		return
	}
	if len(samplers) == 1 && !hasSecret(samplers[0]) {
		if sampler, isFixed := samplers[0].Object.(fixedSampler); isFixed {
			if size, _ := sampler.FixedBatchSize(); size > 0 && first%int64(size) != 0 {
				n := samplers[0].Node
				pass.warn(cmp.Or(n.Get("batch_size"), n.Marker()), "a step of the run has %d samples, which no number of batches of %d gives", first, size).
					Under(n.Label()).WithHint(fmt.Sprintf("make batch_size divide %d, or make the run's batch a multiple of %d", first, size))
			}
		}
	}
	if len(calculators) == 1 && !hasSecret(calculators[0]) && all == first*run.Steps() && runs[0].Node.Get("batch") == nil {
		if size := calculators[0].Node.Get("global_batch_size"); size.Kind == tree.Int && size.Value != first {
			pass.warn(size, "a step of the run has %d samples, but global_batch_size is %v", first, size.Value).Under(calculators[0].Node.Label()).
				WithHint(fmt.Sprintf(`give the run batch = "${%s}" in place of its batch_size`, calculators[0].Node.Path()))
		}
	}
}

func hasSecret(block *bind.Block) bool {
	_, isSecret := block.Node.DependsOnEnv()
	return isSecret
}
