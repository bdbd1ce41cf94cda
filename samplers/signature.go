package samplers

import (
	"encoding/json"

	"github.com/regimen/regimen/internal/state/statejson"
)

// signature has the members of a cursor's state that tell its data and its sampler.
type signature struct {
	Data    string `json:"data"`
	Sampler string `json:"sampler"`
	Recipe  recipe `json:"params,omitzero"`
}

// Signature returns JSON that tells the data and the sampler, for the state of an object that keeps its own place in them.
func (p *Prepared) Signature() ([]byte, error) {
	return json.Marshal(signature{Data: p.dataDigest(), Sampler: paramsDigest(p.sampler), Recipe: p.recipe()})
}

// CheckSignature refuses the signature of other data, and that of another sampler with an error that wraps [ErrOtherSampler].
func (p *Prepared) CheckSignature(saved []byte) error {
	var s signature
	if err := statejson.Decode(saved, &s); err != nil {
		return err
	}
	switch {
	case s.Data != p.dataDigest():
		return errOtherData
	case s.Sampler != paramsDigest(p.sampler):
		return otherSampler(s.Recipe, p.recipe())
	}
	return nil
}
