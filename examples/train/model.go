package main

import (
	"encoding/json"
	"math/rand/v2"
)

const features = 4

type example struct {
	x [features]float64
	y float64
}

var (
	trueWeights   = [features]float64{2, -3, 0.5, 1}
	trainingSet   = generate(1000, 1)
	validationSet = generate(200, 2)
)

// generate returns points of a plane, with noise whose variance is 0.01.
func generate(count int, seed uint64) []example {
	random := rand.New(rand.NewPCG(seed, 0))
	truth := model{Weights: trueWeights}
	examples := make([]example, count)
	for i := range examples {
		for k := range features {
			examples[i].x[k] = random.NormFloat64()
		}
		examples[i].y = truth.predict(examples[i]) + 0.1*random.NormFloat64()
	}
	return examples
}

// model is a linear model. It implements registry.Stateful, so that it is saved and restored with the rest of the run.
type model struct {
	Weights [features]float64 `json:"weights"`
}

func (m *model) predict(e example) (y float64) {
	for k, weight := range m.Weights {
		y += weight * e.x[k]
	}
	return y
}

// loss returns the mean squared error.
func (m *model) loss(examples []example) (mean float64) {
	for _, e := range examples {
		miss := m.predict(e) - e.y
		mean += miss * miss / float64(len(examples))
	}
	return mean
}

// descend takes one step of gradient descent on the loss of batch.
func (m *model) descend(batch []example, rate float64) {
	before := *m
	for _, e := range batch {
		slope := 2 * (before.predict(e) - e.y) / float64(len(batch))
		for k := range m.Weights {
			m.Weights[k] -= rate * slope * e.x[k]
		}
	}
}

// SaveState returns the weights as JSON.
func (m *model) SaveState() ([]byte, error) { return json.Marshal(m) }

// PrepareRestore reads a saved state and changes nothing yet. The graph calls the
// function that it returns only once every part of the checkpoint has been read.
func (m *model) PrepareRestore(state []byte) (func(), error) {
	var saved model
	err := json.Unmarshal(state, &saved)
	return func() { *m = saved }, err
}
