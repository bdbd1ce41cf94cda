package samplers

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"hash"
	"iter"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/regimen/regimen/internal/catalog"
)

// A digest is a short hash, by which a saved cursor notices that its data or its sampler has changed.
// Users have stored these digests, so what goes into them is frozen.

// digester gathers small writes, because the hash is faster on large ones.
type digester struct {
	hash    hash.Hash
	pending []byte
}

func newDigester() *digester { return &digester{hash: sha256.New()} }

func (d *digester) number(n uint64) {
	const bufferSize = 4096
	d.pending = binary.LittleEndian.AppendUint64(d.pending, n)
	if len(d.pending) >= bufferSize {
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

// digest hashes an epoch's batches. It notices a change even in a sampler that does not tell its parameters.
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

// paramsDigest hashes a sampler's parameters. It notices a change that would show
// only in later epochs, such as another seed during an epoch that is not shuffled.
func paramsDigest(sampler Sampler) string { return componentDigests{}.of(sampler) }

// componentDigests remembers the digests of components that are pointers, so that a shared component is read once.
type componentDigests map[any]string

func (known componentDigests) of(component any) string {
	shared := reflect.ValueOf(component).Kind() == reflect.Pointer
	if shared {
		if digest, ok := known[component]; ok {
			return digest
		}
		known[component] = "" // This ends the recursion if the component holds itself.
	}
	d := newDigester()
	if params, t, ok := catalog.ParamsOf(component); ok {
		known.write(d, params, t)
	}
	digest := d.sum()
	if shared {
		known[component] = digest
	}
	return digest
}

// write takes in a parameter. It leaves out paths, which may move.
func (known componentDigests) write(d *digester, v reflect.Value, t *catalog.Type) {
	switch t.Kind {
	case catalog.Bool, catalog.Int, catalog.Float, catalog.String, catalog.Duration:
		d.text(fmt.Sprint(v))
	case catalog.Time, catalog.Text, catalog.Any:
		// JSON sorts keys and shows no addresses. What it cannot write counts as nothing.
		addressable := reflect.New(v.Type())
		addressable.Elem().Set(v)
		text, _ := json.Marshal(addressable.Interface())
		d.text(string(text))
	case catalog.Component:
		d.text(known.of(v.Interface()))
	case catalog.Pointer:
		if !v.IsNil() {
			known.write(d, v.Elem(), t.Elem)
		}
	case catalog.List:
		d.number(uint64(v.Len()))
		for _, item := range v.Seq2() {
			known.write(d, item, t.Elem)
		}
	case catalog.Map:
		d.number(uint64(v.Len()))
		for _, key := range catalog.SortedKeys(v) {
			d.text(key.String())
			known.write(d, v.MapIndex(key), t.Elem)
		}
	case catalog.Struct:
		byKey := func(a, b *catalog.Field) int { return strings.Compare(a.Key, b.Key) }
		for _, f := range slices.SortedFunc(savedFields(t), byKey) {
			d.text(f.Key)
			known.write(d, v.FieldByIndex(f.Index), f.Type)
		}
	}
}

// unsaved has the parameters that a state leaves out, because they change no batch and came after states were stored.
// Each has the value under which an earlier sampler is built again.
var unsaved = map[reflect.Type]map[string]any{reflect.TypeFor[BucketV1Params](): {"oversize": "skip"}}

func savedFields(t *catalog.Type) iter.Seq[*catalog.Field] {
	isUnsaved := func(f *catalog.Field) bool { return unsaved[t.Go][f.Key] != nil }
	return slices.Values(slices.DeleteFunc(slices.Clone(t.Fields), isUnsaved))
}
