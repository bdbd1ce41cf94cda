package export

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/regimen/regimen/internal/syntax/tree"
)

// Fingerprint returns a hash of v. Users store these, so the encoding, which docs/reference/compatibility.md gives, is frozen.
// The ignored values are left out of the tables and arrays that hold them.
func (v *Value) Fingerprint(ignored ...*Value) string {
	h := hasher{digests: map[*Value]string{}, numbers: map[*Value]int{}, ignored: map[*Value]bool{}}
	for _, value := range ignored {
		h.ignored[value] = true
	}
	return digest(func(w io.Writer) {
		fmt.Fprint(w, "regimen-1:")
		h.value(w, v)
	})
}

func digest(write func(io.Writer)) string {
	hash := sha256.New()
	buffered := bufio.NewWriterSize(hash, 256)
	write(buffered)
	_ = buffered.Flush() // Writing to a hash cannot fail.
	return hex.EncodeToString(hash.Sum(nil))
}

type hasher struct {
	digests map[*Value]string
	numbers map[*Value]int // of the blocks with identity, in the order of their first use
	ignored map[*Value]bool
}

func (h hasher) value(w io.Writer, v *Value) {
	// A block that a number stands for is hashed as that number, unless the number is to be left out.
	if !h.ignored[v.canonical] {
		v = v.compared()
	}
	switch {
	case v.block != nil:
		h.block(w, v.block)
	case v.isContainer():
		h.container(w, v)
	default:
		fmt.Fprint(w, token(v.Scalar))
	}
}

func (h hasher) block(w io.Writer, v *Value) {
	if number, seen := h.numbers[v]; seen {
		fmt.Fprintf(w, "r%d;", number)
		return
	}
	if v.identity {
		h.numbers[v] = len(h.numbers)
	}
	if h.digests[v] == "" {
		h.digests[v] = digest(func(w io.Writer) { h.container(w, v) })
	}
	fmt.Fprint(w, "b", h.digests[v])
}

func (h hasher) container(w io.Writer, v *Value) {
	items := slices.DeleteFunc(v.comparedItems(), func(item *Value) bool { return h.ignored[item] })
	if v.Kind == tree.Array {
		fmt.Fprint(w, "[")
		for _, item := range items {
			h.value(w, item)
		}
		fmt.Fprint(w, "]")
		return
	}
	fmt.Fprint(w, "{")
	byKey := func(a, b *Value) int { return strings.Compare(a.comparedKey(), b.comparedKey()) }
	slices.SortFunc(items, byKey)
	for _, item := range items {
		fmt.Fprint(w, token(item.comparedKey()))
		h.value(w, item)
	}
	fmt.Fprint(w, "}")
}

// token returns a text that two scalars share only if they mean the same.
func token(scalar any) string {
	switch s := scalar.(type) {
	case bool:
		if s {
			return "t"
		}
		return "f"
	case int64:
		return fmt.Sprintf("i%d;", s)
	case float64:
		if math.IsNaN(s) {
			return "dnan"
		}
		return fmt.Sprintf("d%016x", math.Float64bits(s))
	case string:
		return fmt.Sprintf("s%d:%s", len(s), s)
	case time.Time:
		return "m" + tree.ScalarText(s) + ";"
	case *tree.Awaited:
		text := "e" + token(s.Expression)
		for _, value := range s.Variables {
			text += token(value)
		}
		return text + ";"
	}
	return "n"
}
