package config_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/regimen/regimen/config"
)

func TestAFileAppliesOnceToATable(t *testing.T) {
	shared := fileSet{
		"base.toml":   "rate = 1\nsteps = 1",
		"fast.toml":   "'@extends' = 'base.toml'\nrate = 2",
		"long.toml":   "'@extends' = 'base.toml'\nsteps = 2",
		"under.toml":  "'@extends' = 'long.toml'",
		"t/fast.toml": "t = { '@extends' = '../base.toml', rate = 2 }",
		"t/long.toml": "t = { '@extends' = '../base.toml', steps = 2 }",
		"t/only.toml": "t.'@extends'.only = '../long.toml'",
		"t/none.toml": "t.'@extends'.only = []",
		"debug.toml":  "'@extends' = 'main.toml'\nsteps = 3",
	}
	for _, c := range []struct {
		main string
		uses []string
		want string
	}{
		{main: "'@extends' = ['fast.toml', 'long.toml']", want: "rate = 2\nsteps = 2"},
		{main: "'@extends' = ['fast.toml', 'under.toml']", want: "rate = 2\nsteps = 2"},
		{main: "'@extends' = ['long.toml', 'fast.toml', 'under.toml']", want: "rate = 2\nsteps = 2"},
		{main: "'@extends' = ['fast.toml', 'base.toml']", want: "rate = 1\nsteps = 1"},
		{main: "'@extends' = ['t/fast.toml', 't/long.toml']", want: "t = { rate = 2, steps = 2 }"},
		{main: "'@extends' = 't/fast.toml'\nt.'@extends' = 'long.toml'", want: "t = { rate = 2, steps = 2 }"},
		{main: "'@extends' = 't/fast.toml'\nt.'@extends' = 'base.toml'", want: "t = { rate = 1, steps = 1 }"},
		{main: "'@extends' = ['t/fast.toml', 't/only.toml']", want: "t = { rate = 1, steps = 2 }"},
		{main: "'@extends' = ['t/fast.toml', 't/none.toml', 't/long.toml']", want: "t = { rate = 1, steps = 2 }"},
		{main: "'@extends' = ['fast.toml', 't/long.toml']", want: "rate = 2\nsteps = 1\nt = { rate = 1, steps = 2 }"},
		{main: "'@extends' = 'fast.toml'", uses: []string{"long.toml"}, want: "rate = 2\nsteps = 2"},
		{main: "'@extends' = 'fast.toml'", uses: []string{"base.toml"}, want: "rate = 1\nsteps = 1"},
		{main: "'@extends' = 'base.toml'", uses: []string{"fast.toml", "long.toml"}, want: "rate = 2\nsteps = 2"},
		{main: "rate = 1", uses: []string{"fast.toml", "debug.toml"}, want: "rate = 2\nsteps = 3"},
		{main: "t = {}", uses: []string{"t=fast.toml", "t/long.toml"}, want: "t = { rate = 2, steps = 2 }"},
	} {
		t.Run(fmt.Sprint(c.main, c.uses), func(t *testing.T) {
			files := maps.Clone(shared)
			files["main.toml"] = c.main
			assertSameMeaning(t, mainOnly(c.want).mustLoad(t), files.mustLoad(t, config.Use(c.uses...)))
		})
	}
}

const inherited = `n = 1
train = { batch = 2, on = true, twice = "${calc: 2 * ${.batch}}", far = "${..n}" }
val = "${train}"
test = "${val}"
deep.val = "${train}"
layers = [{ w = 1, h = 1 }, { w = 2 }]
same = "${layers}"
lr = { "@schedules" = "plateau.v1", max_patience = 1, scale = 0.5, schedule = 1 }
other = "${lr}"
number = "${n}"
`

func TestAKeyUnderAReferenceOrAnArrayKeepsTheRest(t *testing.T) {
	const train = `{ batch = %d, on = %t, twice = %d, far = 1 }`
	table := func(batch int, on bool) string { return fmt.Sprintf(train, batch, on, 2*batch) }
	for _, c := range []struct{ set, want []string }{
		{[]string{"val.on=false"}, []string{"val=" + table(2, false)}},
		{[]string{"deep.val.batch=3"}, []string{"deep.val=" + table(3, true)}},
		{[]string{"val.on=false", "train.batch=5"}, []string{"train.batch=5", "val=" + table(5, false)}},
		{[]string{"test.batch=4", "val.on=false"}, []string{"val=" + table(2, false), "test=" + table(4, false)}},
		{[]string{"layers.0.w=5"}, []string{"layers=[{ w = 5, h = 1 }, { w = 2 }]"}},
		{[]string{"same.1=7", "layers.0.h=3"}, []string{"layers.0.h=3", "same=[{ w = 1, h = 3 }, 7]"}},
		{[]string{"other.scale=0.1"}, []string{`other={ "@schedules" = "plateau.v1", max_patience = 1, scale = 0.1, schedule = 1 }`}},
	} {
		t.Run(fmt.Sprint(c.set), func(t *testing.T) {
			want := mainOnly(inherited).mustLoad(t, config.Override(c.want...))
			assertSameMeaning(t, want, mainOnly(inherited).mustLoad(t, config.Override(c.set...)))
			// The first is set in a file, and the others in that file, in a later base or by an override.
			files := fileSet{"base.toml": inherited, "main.toml": "'@extends' = 'base.toml'\n" + c.set[0]}
			assertSameMeaning(t, want, files.mustLoad(t, config.Override(c.set[1:]...)))
			files["later.toml"] = c.set[len(c.set)-1]
			assertSameMeaning(t, want, files.mustLoad(t, config.Use("later.toml")))
		})
	}
}

func TestATableStillReplacesWhatHasNoKeys(t *testing.T) {
	const block = `{ "@schedules" = "constant.v1", rate = 2 }`
	for own, want := range map[string]string{
		"number.a = 1": "number={ a = 1 }", "number = " + block: "number=" + block, "other = " + block: "other=" + block,
		"layers = " + block: "layers=" + block, "val = { '@extends'.only = [], a = 1 }": "val={ a = 1 }",
		"layers = { '@extends'.only = [], a = 1 }": "layers={ a = 1 }",
	} {
		files := fileSet{"base.toml": inherited, "main.toml": "'@extends' = 'base.toml'\n" + own}
		assertSameMeaning(t, mainOnly(inherited).mustLoad(t, config.Override(want)), files.mustLoad(t))
	}
	removed := mainOnly(inherited).mustLoad(t, config.Override("~val.on"))
	assert.False(t, removed.Has("val.on"))
	assert.True(t, removed.Has("train.on"))
}

func TestMistakesUnderAReferenceOrAnArray(t *testing.T) {
	for _, c := range []struct{ base, own, code, phrase string }{
		{inherited, "layers.2.w = 1", "bad-extends", "layers is an inherited array of 2 items, so it has no 2"},
		{inherited, "layers.first.w = 1", "bad-extends", "has no first"},
		{inherited, "same.5 = 1", "bad-extends", "has no 5"},
		{"val = '${gone}'", "val.on = 1", "dangling-reference", "gone"},
		{"a = '${b}'\nb = '${a}'", "a.x = 1\nb.x = 1", "cycle", "copy of itself"},
		{"a.b = '${a}'", "a.b.x = 1", "cycle", "copy of itself"},
	} {
		files := fileSet{"base.toml": c.base, "main.toml": "'@extends' = 'base.toml'\n" + c.own}
		oneFault(t, files.faults(t), c.code, c.phrase)
	}
	oneFault(t, mainOnly(inherited).faults(t, config.Override("number.a=1")), "bad-override", "leads to no table")
	files := fileSet{"base.toml": inherited, "main.toml": "'@extends' = 'base.toml'\nval.bacth = 1"}
	oneFault(t, files.mustLoad(t).Lint(), "near-miss", "did you mean batch?")
}

func TestCopiesOfCopiesStayWithinTheLimits(t *testing.T) {
	files := fileSet{"base.toml": "t0.x = 0\n", "main.toml": "'@extends' = 'base.toml'\n"}
	text := fmt.Sprintf("%01000000d", 0)
	files["base.toml"] += "t0.text = '" + text + "'\n"
	for i := 1; i < 40; i++ {
		files["base.toml"] += fmt.Sprintf("t%d = { a = '${t%d}', b = '${t%[2]d}' }\n", i, i-1)
		files["main.toml"] += fmt.Sprintf("t%d = { a.x = 1, b.x = 1 }\n", i)
	}
	oneFault(t, files.faults(t), "limit")
}
