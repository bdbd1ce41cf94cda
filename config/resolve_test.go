package config_test

import (
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/schedules"
)

type callerSettings struct {
	Training struct {
		MaxSteps int           `validate:"gt=0"`
		Warmup   int           `default:"0" validate:"ltefield=MaxSteps"`
		Workers  uint8         `default:"4"`
		Timeout  time.Duration `default:"1m"`
		Seed     *int64
		Betas    [2]float32     `default:"[0.5, 1]"`
		Weights  map[string]int `toml:"weights,optional"`
		Host     *netip.Addr
	}
	Logging struct {
		Level string `default:"info" validate:"oneof=info debug"`
	} `toml:"logging,open"`
	Rate schedules.Schedule `default:"0.25"`
}

const callerConfig = "not_ours = 1\nlogging.not_ours = 1\n[training]\nmax_steps = 1e3\n"

func TestResolveFillsTheCallersStruct(t *testing.T) {
	got := valueAt[callerSettings](t, mainOnly(callerConfig+"seed = 0\nweights.a = 2\nhost = '192.0.2.1'").mustLoad(t), "")
	rate, err := got.Rate.At(schedules.Progress{})
	require.NoError(t, err)
	assert.Equal(t, 0.25, rate)

	want := callerSettings{Rate: got.Rate}
	training := &want.Training
	training.MaxSteps, training.Workers, training.Timeout, training.Seed = 1000, 4, time.Minute, new(int64)
	training.Betas, training.Weights, training.Host = [2]float32{0.5, 1}, map[string]int{"a": 2}, new(netip.MustParseAddr("192.0.2.1"))
	want.Logging.Level = "info"
	assert.Equal(t, want, got)
}

func TestResolveChecksTheCallersSettings(t *testing.T) {
	for _, c := range []struct{ override, code, phrase string }{
		{"+training.max_steps=null", "missing-parameter", "training.max_steps"},
		{"+training.max_steps=-1", "bad-value", "training.max_steps"},
		{"+training.warmup=2000", "bad-value", "max_steps"},
		{"+training.wrokers=1", "unknown-parameter", "did you mean workers?"},
		{"+training.workers=256", "bad-value", "0 to 255"},
		{"+training.timeout=5", "wrong-type", "duration"},
		{"+training.betas=[1]", "bad-value", "exactly 2"},
		{"+training.betas=[1, 1e39]", "bad-value", "training.betas.1"},
		{"+training.weights.a=x", "wrong-type", "training.weights.a"},
		{"+training.host=x", "bad-value", "training.host"},
		{"+logging.level=debgu", "bad-value", `did you mean "debug"?`},
		{"+unused.@parts=file.v1", "missing-parameter", "unused.path"},
	} {
		t.Run(c.override, func(t *testing.T) {
			var got callerSettings
			_, err := mainOnly(callerConfig).mustLoad(t, config.Override(c.override)).Resolve(&got)
			oneFault(t, faultsIn(t, err), c.code, c.phrase)
			assert.Zero(t, got, "a failure changes nothing")
		})
	}
}

func TestResolveRefusesWhatItCannotFill(t *testing.T) {
	cfg := mainOnly("").mustLoad(t)
	for _, dst := range []any{nil, callerSettings{}, (*callerSettings)(nil), &struct{ C chan int }{}} {
		_, err := cfg.Resolve(dst)
		assert.ErrorContains(t, err, "config: ")
	}
}

func TestConfigIsSafeToShare(t *testing.T) {
	whole, _ := drawConfig(8)
	cfg := whole.mustLoad(t, drawnVars)
	want := hashOf(t, whole.mustLoad(t, drawnVars))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			_, err := cfg.Resolve(new(any))
			assert.NoError(t, err)
			_, err = cfg.Fill()
			assert.NoError(t, err)
			hash, _ := cfg.Fingerprint("")
			assert.Equal(t, want, hash)
		})
	}
	group.Wait()
}
