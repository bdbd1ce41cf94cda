package registry_test

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"net/netip"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/registry"
)

type Common struct {
	Seed uint8 `default:"7"`
}

type everything struct {
	Common
	Flag    bool           `default:"true"`
	Count   int32          `default:"3" validate:"gte=0,ltefield=Limit"`
	Limit   int32          `default:"10"`
	Rate    float64        `default:"1" validate:"finite"`
	Whole   float64        `default:"2" validate:"whole"`
	Mode    string         `default:"min" validate:"oneof=min max"`
	Every   time.Duration  `default:"1m30s"`
	Since   time.Time      `default:"2020-01-02T03:04:05Z"`
	Address netip.Addr     `default:"192.0.2.1"`
	Steps   []int          `default:"[1, 2]" validate:"dive,gt=0"`
	Betas   [2]float32     `default:"[0.5, 1]"`
	Weights map[string]int `default:"{ a = 1 }"`
	Extra   any            `default:"5"`
	Inner   part           `default:"0.5" validate:"gt=0"`
	File    registry.Path  `toml:"file,optional"`
	Maybe   *int
	Nested  struct {
		Depth int `default:"2"`
	}
	Skipped chan int `toml:"-"`
}

func withEverything() (*registry.Set, *registry.Component[everything, part]) {
	set := new(registry.Set)
	add[number](set, "number.v1")
	return set, add[everything](set, "everything.v1")
}

func TestDefaultsOfEveryType(t *testing.T) {
	set, component := withEverything()
	want := everything{
		Common: Common{7}, Flag: true, Count: 3, Limit: 10, Rate: 1, Whole: 2, Mode: "min", Every: 90 * time.Second,
		Since: time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC), Address: netip.MustParseAddr("192.0.2.1"),
		Steps: []int{1, 2}, Betas: [2]float32{0.5, 1}, Weights: map[string]int{"a": 1}, Extra: int64(5), Inner: echo{number{0.5}},
	}
	want.Nested.Depth = 2
	component.Defaults().Steps[0] = 99 // Each call has its own.
	assert.Equal(t, want, component.Defaults())

	byName, err := parts.Build(set, "everything.v1", nil)
	require.NoError(t, err)
	assert.Equal(t, want, byName.Params())
}

func TestNewTakesZeroForZeroAndCopiesSlices(t *testing.T) {
	_, component := withEverything()
	params := component.Defaults()
	params.Flag, params.Count, params.Maybe, params.File = false, 0, new(0), registry.NewPath(nil, "a.txt")
	built, err := component.New(params)
	require.NoError(t, err)
	assert.Equal(t, params, built.Params())
	params.Steps[0] = 99
	assert.Equal(t, []int{1, 2}, built.Params().(everything).Steps)

	params.Mode, params.Inner = "", nil
	_, err = component.New(params)
	assert.ErrorContains(t, err, "mode")
}

func TestBuildTakesComponentsInEveryForm(t *testing.T) {
	set, _ := withEverything()
	for _, inner := range []any{4, 4.0, echo{number{4}}, map[string]any{"@parts": "number.v1", "value": 4}} {
		built, err := parts.Build(set, "everything.v1", map[string]any{"inner": inner})
		require.NoError(t, err)
		assert.Equal(t, echo{number{4}}, built.Params().(everything).Inner)
	}
}

func TestBuildRefusesBadValues(t *testing.T) {
	set, _ := withEverything()
	for key, values := range map[string][]any{
		"seed":    {256, -1, 1.5, "7", uint64(math.MaxUint64)},
		"flag":    {1, "true"},
		"count":   {-1, 11},
		"rate":    {math.NaN(), math.Inf(-1), true},
		"whole":   {1.5, math.NaN(), math.Inf(1)},
		"mode":    {"mean", 1},
		"every":   {"soon", 90},
		"since":   {1},
		"address": {"nowhere", 1},
		"steps":   {1, []int{1, 0}, []string{"a"}},
		"betas":   {[]int{1}, []int{1, 2, 3}, []float64{1e300, 1}},
		"weights": {[]int{1}, map[string]any{"a": "b"}},
		"inner":   {0, "number.v1", io.EOF, map[string]any{"value": 1}, map[string]any{"@parts": "number.v1"}},
		"file":    {1},
		"nested":  {1, map[string]any{"dept": 1}},
		"skipped": {1},
	} {
		for _, value := range values {
			_, err := parts.Build(set, "everything.v1", map[string]any{key: value})
			assert.ErrorContains(t, err, key, "%#v", value)
		}
	}
}

func TestBuildReportsAllMistakes(t *testing.T) {
	set, _ := withEverything()
	_, err := parts.Build(set, "everything.v1", map[string]any{"mode": "mean", "stesp": 1})
	assert.ErrorContains(t, err, `"min" or "max"`)
	assert.ErrorContains(t, err, "did you mean steps?")
}

func TestRequiredMeansPresent(t *testing.T) {
	set := new(registry.Set)
	add[struct {
		A *int `validate:"required"`
	}](set, "x.v1")
	_, err := parts.Build(set, "x.v1", map[string]any{"a": 0})
	assert.NoError(t, err)
	_, err = parts.Build(set, "x.v1", nil)
	assert.Error(t, err)
}

func TestKeysAreInSnakeCase(t *testing.T) {
	set := new(registry.Set)
	add[struct{ LR, MaxLR, LearnRate, HTTPPort, Beta1, L2Norm, UseFP16, TopKRatio, NumGPUs, GPUsPerNode, LRAscent int }](set, "x.v1")
	var keys []string
	for _, param := range set.Entries()[0].Params {
		keys = append(keys, param.Name)
	}
	assert.Equal(t, []string{
		"lr", "max_lr", "learn_rate", "http_port", "beta1", "l2_norm", "use_fp16", "top_k_ratio", "num_gpus", "gpus_per_node", "lr_ascent",
	}, keys)
}

type (
	layer struct {
		Width  int     `validate:"gt=0"`
		Layers []layer `toml:"layers,optional" validate:"dive"`
		Next   *link
	}
	link struct {
		Next *link `validate:"omitnil"`
	}
	branches map[string][]branches
	nest     [][]nest
)

func TestTypesThatContainThemselves(t *testing.T) {
	type params struct {
		Layers []layer
		Tree   branches `toml:"tree,optional"`
		Nest   nest     `toml:"nest,optional"`
	}
	set := new(registry.Set)
	component := add[params](set, "x.v1")
	assert.Equal(t, "[]table", set.Entries()[0].Params[0].Type)
	want := params{Layers: []layer{{Width: 1, Layers: []layer{{Width: 2, Next: &link{}}}}}, Tree: branches{"a": {{}}}}
	built, err := component.New(want)
	require.NoError(t, err)
	assert.Equal(t, want, built.Params())

	want.Layers[0].Layers[0].Width = 0
	_, err = component.New(want)
	assert.ErrorContains(t, err, "width")
}

type evenParams struct {
	N int `validate:"gt=0"`
}

var errOdd = errors.New("it is odd")

func (p evenParams) Validate() error {
	if 100/p.N > 0 && p.N%2 == 1 { // It would panic if it ran before the tags' rules.
		return registry.ParamErrorf("n", "%w", errOdd)
	}
	return nil
}

func TestValidateRunsLast(t *testing.T) {
	component := add[evenParams](new(registry.Set), "x.v1")
	_, err := component.New(evenParams{0})
	assert.ErrorContains(t, err, "greater than 0")
	assert.NotContains(t, err.Error(), "panicked")
	_, err = component.New(evenParams{3})
	assert.EqualError(t, err, "x.v1: n: it is odd")
	assert.ErrorIs(t, err, errOdd)
}

func TestAConstructorsFailureIsAnError(t *testing.T) {
	for want, construct := range map[string]func(struct{}) (part, error){
		"x.v1: EOF":        func(struct{}) (part, error) { return echo{}, io.EOF },
		"panicked: oops":   func(struct{}) (part, error) { panic("oops") },
		"returned nothing": func(struct{}) (part, error) { return nil, nil },
	} {
		built, err := registry.Register(parts, "x.v1", "", construct, registry.Into(new(registry.Set))).New(struct{}{})
		assert.ErrorContains(t, err, want)
		assert.Nil(t, built)
	}
}

func TestPathOpensInItsOwnFileSystem(t *testing.T) {
	fsys := fstest.MapFS{"a.txt": {Data: []byte("text")}}
	file, err := registry.NewPath(fsys, "a.txt").Open()
	require.NoError(t, err)
	text, err := io.ReadAll(file)
	require.NoError(t, errors.Join(err, file.Close()))
	assert.Equal(t, "text", string(text))

	_, err = registry.NewPath(nil, "a.txt").Open()
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "a.txt")
}
