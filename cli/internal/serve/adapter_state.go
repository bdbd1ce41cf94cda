package serve

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"

	"github.com/regimen/regimen/samplers"
)

// adapterState is what the BatchSampler of regimen_torch.py saves. That file was released for users to copy.
type adapterState struct {
	Prepared int64          `json:"prepared"`
	Epoch    int            `json:"epoch"`
	Legs     []samplers.Leg `json:"legs"`
	// Digest is the SHA-256 of what regimen batches prints for rank 0 of the first leg.
	Digest string `json:"digest"`
}

// fromAdapter checks the adapter's state, and returns the state of a cursor at the same place.
func fromAdapter(c *loaded, saved adapterState) (string, error) {
	p, err := c.preparedSampler(saved.Prepared)
	if err != nil {
		return "", err
	}
	state, err := saved.convert(p.prepared)
	return string(state), withKind(kindState, err)
}

func (saved adapterState) convert(prepared *samplers.Prepared) ([]byte, error) {
	if len(saved.Legs) == 0 {
		return nil, errors.New("the state is damaged: it has no legs")
	}
	plan, err := prepared.Plan(samplers.Position{Epoch: saved.Epoch, WorldSize: saved.Legs[0].WorldSize})
	if err != nil {
		return nil, err
	}
	digest := sha256.New()
	lines := json.NewEncoder(digest)
	for _, batch := range plan.All() {
		if err := lines.Encode(batch); err != nil {
			return nil, err
		}
	}
	if hex.EncodeToString(digest.Sum(nil)) != saved.Digest {
		return nil, errors.New("the checkpoint of regimen_torch.py is of other data, or of another sampler; " +
			"if its batches came from a manifest, give the loader that block as sizes")
	}
	lastLeg := saved.Legs[len(saved.Legs)-1]
	cursor, err := prepared.Cursor(samplers.Position{Epoch: saved.Epoch, WorldSize: lastLeg.WorldSize, Done: saved.Legs})
	if err != nil {
		return nil, err
	}
	return cursor.SaveState()
}
