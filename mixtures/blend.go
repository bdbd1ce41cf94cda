package mixtures

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// blend interleaves some weights in their exact proportions. It is a Huffman tree, each of whose forks
// deals its draws to two children: of the first n, the lighter child gets n times its share, rounded.
//
// Each fork adds an error of at most 1/2, which reaches a leaf scaled by the leaf's share of that child. Up a
// Huffman tree the weights grow at least as the Fibonacci numbers do, so a leaf's error stays below
// (1 + 1 + 1/2 + 1/3 + 1/5 + ...) / 2, which is 1.68.
//
// Nodes are numbered with the leaves first, in the order of their weights' list, and then the forks. The last node is the root.
type blend struct {
	leaves int
	forks  []fork
}

type fork struct {
	// shareHigh and shareLow are the two words of the lighter child's share, in units of 2⁻¹²⁸.
	// With so many bits, the share's own rounding is not felt at any position.
	shareHigh, shareLow uint64
	// children has the heavier child and then the lighter one.
	children [2]int
}

// newBlend builds the tree of positive, finite weights. Of equal weights, the node with the lower number counts as the lighter.
func newBlend(weights []float64) blend {
	b := blend{leaves: len(weights), forks: make([]fork, 0, len(weights)-1)}
	exact := append(asIntegers(weights), make([]big.Int, len(weights)-1)...)

	// Forks are made in order of weight, so the lightest node is at the head of one of two queues.
	leaves := make([]int, len(weights))
	for i := range leaves {
		leaves[i] = i
	}
	slices.SortStableFunc(leaves, func(i, j int) int { return exact[i].Cmp(&exact[j]) })
	var forks []int
	takeLightest := func() int {
		queue := &forks
		if len(forks) == 0 || len(leaves) > 0 && exact[leaves[0]].Cmp(&exact[forks[0]]) <= 0 {
			queue = &leaves
		}
		node := (*queue)[0]
		*queue = (*queue)[1:]
		return node
	}

	var share big.Int
	var words [16]byte
	for node := len(weights); node < len(exact); node++ {
		lighter := takeLightest()
		heavier := takeLightest()
		exact[node].Add(&exact[lighter], &exact[heavier])
		share.Lsh(&exact[lighter], 128)
		share.Quo(&share, &exact[node])
		share.FillBytes(words[:])
		b.forks = append(b.forks, fork{
			shareHigh: binary.BigEndian.Uint64(words[:8]),
			shareLow:  binary.BigEndian.Uint64(words[8:]),
			children:  [2]int{heavier, lighter},
		})
		forks = append(forks, node)
	}
	return b
}

// asIntegers multiplies the weights by one power of two that makes them all whole. Nothing is rounded.
func asIntegers(weights []float64) []big.Int {
	const mantissaBits = 53
	_, least := math.Frexp(slices.Min(weights))
	integers := make([]big.Int, len(weights))
	for i, weight := range weights {
		fraction, exponent := math.Frexp(weight)
		integers[i].SetUint64(uint64(math.Ldexp(fraction, mantissaBits)))
		integers[i].Lsh(&integers[i], uint(exponent-least))
	}
	return integers
}

// deal returns how many of the fork's first n draws go to its lighter child, and 1 if the next draw does too, or else 0.
func (f *fork) deal(n uint64) (lighter, next uint64) {
	// The three words are n × share + 1/2, of which the top one is the whole part.
	carried, low := bits.Mul64(n, f.shareLow)
	lighter, middle := bits.Mul64(n, f.shareHigh)
	middle, carry := bits.Add64(middle, carried, 0)
	lighter += carry
	middle, carry = bits.Add64(middle, 1<<63, 0)
	lighter += carry

	// The next draw goes to the lighter child if one more share raises the whole part.
	_, carry = bits.Add64(low, f.shareLow, 0)
	_, next = bits.Add64(middle, f.shareHigh, carry)
	return lighter, next
}

func (b *blend) root() int { return b.leaves + len(b.forks) - 1 }

// at returns the leaf that gets a draw, and how many of the draws before it that leaf got.
func (b *blend) at(draw int64) (leaf int, earlier int64) {
	node := b.root()
	n := uint64(draw)
	for node >= b.leaves {
		f := &b.forks[node-b.leaves]
		lighter, side := f.deal(n)
		// Indexing by the side avoids a branch that the processor cannot predict.
		dealt := [2]uint64{n - lighter, lighter}
		n = dealt[side]
		node = f.children[side]
	}
	return node, int64(n)
}

// count tells how many of the first draws each leaf gets.
func (b *blend) count(draws int64, tell func(leaf int, count int64)) {
	counts := make([]uint64, b.root()+1)
	counts[b.root()] = uint64(draws)
	for i, f := range slices.Backward(b.forks) {
		n := counts[b.leaves+i]
		lighter, _ := f.deal(n)
		counts[f.children[0]] = n - lighter
		counts[f.children[1]] = lighter
	}
	for leaf, count := range counts[:b.leaves] {
		tell(leaf, int64(count))
	}
}
