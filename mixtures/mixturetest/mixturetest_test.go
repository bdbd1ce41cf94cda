package mixturetest_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/mixtures"
	"github.com/regimen/regimen/mixtures/mixturetest"
)

// flawed is turns with its draws spoiled.
type flawed struct {
	turns
	spoil func(draw *mixtures.Draw, position int64)
}

func (m flawed) At(position int64) (mixtures.Draw, error) {
	draw, err := m.turns.At(position)
	if err == nil {
		m.spoil(&draw, position)
	}
	return draw, err
}

type lenient struct{ turns }

func (m lenient) At(position int64) (mixtures.Draw, error) { return m.turns.At(max(0, position)) }

type forgetful struct{ turns }

func (forgetful) Past(int64) ([]byte, error) { return []byte("{}"), nil }

func (forgetful) CheckPast(int64, []byte) error { return errors.New("it is unknown") }

func TestCheckFindsEachFlaw(t *testing.T) {
	spoiled := func(spoil func(*mixtures.Draw, int64)) func(turns, int64) mixtures.Mixture {
		return func(m turns, _ int64) mixtures.Mixture { return flawed{m, spoil} }
	}
	for want, flaw := range map[string]func(m turns, instance int64) mixtures.Mixture{
		"needs a run":       func(m turns, _ int64) mixtures.Mixture { return turns{sources: m.sources} },
		"no sources":        func(m turns, _ int64) mixtures.Mixture { return turns{run: m.run} },
		"not sorted":        func(m turns, _ int64) mixtures.Mixture { slices.Reverse(m.sources); return m },
		"different sources": func(m turns, instance int64) mixtures.Mixture { m.sources[0].Samples += instance; return m },
		"negative position": func(m turns, _ int64) mixtures.Mixture { return lenient{m} },
		"does not restore":  func(m turns, _ int64) mixtures.Mixture { return forgetful{m} },
		"does not exist":    spoiled(func(d *mixtures.Draw, position int64) { d.Index += position / 1e12 }),
		"a second time":     spoiled(func(d *mixtures.Draw, _ int64) { d.Index /= 2 }),
		"the draws make":    spoiled(func(d *mixtures.Draw, _ int64) { d.Source = 1 - d.Source }),
		"panicked":          spoiled(func(*mixtures.Draw, int64) { panic("oh") }),
		"instances differ": func(m turns, instance int64) mixtures.Mixture {
			return flawed{m, func(d *mixtures.Draw, _ int64) { d.Index = (d.Index + instance) % m.sources[d.Source].Samples }}
		},
	} {
		var instance int64
		assert.ErrorContains(t, mixturetest.Check(func() (mixtures.Mixture, error) {
			m, err := newTurns()
			instance++
			return flaw(m, instance), err
		}), want)
	}
}

func TestAPluginsCursorNoticesAChangedStream(t *testing.T) {
	m, err := newTurns()
	require.NoError(t, err)
	cursor, err := mixtures.NewCursor(m, 0, 1)
	require.NoError(t, err)
	require.NoError(t, cursor.MoveTo(50))
	state, err := cursor.SaveState()
	require.NoError(t, err)

	restoreWithShiftFrom := func(first int64) error {
		shifted := flawed{m, func(d *mixtures.Draw, position int64) {
			if position >= first {
				d.Index++
			}
		}}
		cursor, err := mixtures.NewCursor(shifted, 0, 1)
		require.NoError(t, err)
		_, err = cursor.PrepareRestore(state)
		return err
	}
	assert.ErrorContains(t, restoreWithShiftFrom(299), "gave other samples")
	assert.NoError(t, restoreWithShiftFrom(300), "what comes after the saved step may change")
}
