package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/engine/bind"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/registry"
)

// This file tells from a key's name what its schedule is for. The manual's lists are generated from these.
var (
	// RateWords name a learning rate. Two words count as one if they stand side by side.
	RateWords = strings.Fields("lr lrs learnrate learningrate learningrates")
	// FactorWords, beside one of those, name a factor for a rate, which may have any size.
	FactorWords = strings.Fields("factor fraction frac lambda mult multiplier ratio scale")
	// OtherWords name something else.
	OtherWords = strings.Fields(`alpha augment augmentation batch beta betas bias clip coef coeff coefficient crop curriculum
		cutmix density deviation discount drop dropout droppath ema entropy eps epsilon exploration forcing gamma horizon kl lambda
		len length log logit logstd logvar loss magnitude margin mask masking mixup momentum noise penalty prob probability
		radius resolution sampling sigma size smoothing sparsity std stddev strength tau temp temperature threshold variance wd weight`)
)

// aboutRates are the warnings that mean nothing for a schedule which is no learning rate.
var aboutRates = []string{diag.EndsEarly, "ends-late", "negative-value", diag.WarmupSkipped}

var word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)

// wordsOf returns the words of a key, in snake, kebab or camel case, with the two words of a rate joined.
func wordsOf(key string) (words []string) {
	for _, each := range word.FindAllString(key, -1) {
		each = strings.ToLower(each)
		if last := len(words) - 1; last >= 0 && slices.Contains(RateWords, words[last]+each) {
			words[last] += each
		} else {
			words = append(words, each)
		}
	}
	return words
}

func hasAny(words, wanted []string) bool {
	return slices.ContainsFunc(words, func(each string) bool { return slices.Contains(wanted, each) })
}

// purposeAt goes by the nearest key that says anything, from a node's own outwards.
func purposeAt(n *tree.Node) registry.Purpose {
	for _, key := range slices.Backward(n.Segments()) {
		switch words := wordsOf(key); {
		case hasAny(words, RateWords) && hasAny(words, FactorWords):
			return registry.ForUnknown
		case hasAny(words, RateWords):
			return registry.ForRate
		case hasAny(words, OtherWords):
			return registry.ForOther
		}
	}
	return registry.ForUnknown
}

// purposeOf returns what the keys that hand a block to the program say of it. If any names a rate, it is one.
func purposeOf(block *bind.Block) registry.Purpose {
	purpose := purposeAt(block.Node)
	for _, alias := range block.Aliases {
		if other := purposeAt(alias); other == registry.ForRate || purpose == registry.ForUnknown {
			purpose = other
		}
	}
	return purpose
}

// purposeIn returns what a block is for among the parameters n of a block of another registry.
func purposeIn(n *tree.Node, block *bind.Block) (purpose registry.Purpose) {
	for _, item := range n.Items {
		switch {
		case purpose == registry.ForRate:
		case item.Def() == block.Node:
			purpose = max(purpose, purposeAt(item))
		case !item.IsAlias() && item.Marker() == nil:
			purpose = max(purpose, purposeIn(item, block))
		}
	}
	return purpose
}
