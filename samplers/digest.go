package samplers

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
)

// Saved cursors hold these digests, so what goes into them is frozen.

type digester struct {
	hash    hash.Hash
	pending []byte
}

func newDigester() *digester { return &digester{hash: sha256.New()} }

func (d *digester) number(n uint64) {
	if d.pending = binary.LittleEndian.AppendUint64(d.pending, n); len(d.pending) >= 1<<12 {
		d.hash.Write(d.pending)
		d.pending = d.pending[:0]
	}
}

func (d *digester) text(text string) {
	d.number(uint64(len(text)))
	d.pending = append(d.pending, text...)
}

func (d *digester) sum() string {
	d.hash.Write(d.pending)
	return hex.EncodeToString(d.hash.Sum(nil)[:16])
}

func (s *Sizes) digest() string {
	d := newDigester()
	for sample := range s.Len() {
		d.number(uint64(s.Index(sample)))
		for dim := range s.Dims() {
			d.number(math.Float64bits(s.Size(sample, dim)))
		}
	}
	return d.sum()
}

// digest notices a change in any sampler, also one that does not tell its parameters.
func (p *Plan) digest() string {
	d := newDigester()
	for batch := range p.everyBatch {
		d.number(uint64(len(batch)))
		for _, sample := range batch {
			d.number(uint64(sample))
		}
	}
	return d.sum()
}

// paramsDigest notices a change that shows only in later epochs, such as that of a seed during a sorted one.
func paramsDigest(sampler Sampler) string {
	d := newDigester()
	catalog.Walk(sampler, func(object any) {
		if params, t, ok := catalog.ParamsOf(object); ok {
			d.value(params, t)
		}
	})
	return d.sum()
}

// value takes in plain values. It leaves out paths, which may move, and components, which the walk visits.
func (d *digester) value(v reflect.Value, t *catalog.Type) {
	switch t.Kind {
	case catalog.Bool, catalog.Int, catalog.Float, catalog.String, catalog.Duration:
		d.text(fmt.Sprint(v))
	case catalog.Pointer:
		if !v.IsNil() {
			d.value(v.Elem(), t.Elem)
		}
	case catalog.List:
		d.number(uint64(v.Len()))
		for _, item := range v.Seq2() {
			d.value(item, t.Elem)
		}
	case catalog.Struct:
		byKey := func(a, b *catalog.Field) int { return strings.Compare(a.Key, b.Key) }
		for _, f := range slices.SortedFunc(slices.Values(t.Fields), byKey) {
			d.text(f.Key)
			d.value(v.FieldByIndex(f.Index), f.Type)
		}
	}
}
