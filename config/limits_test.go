package config_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/schedules"
)

// Nothing here is timed. The inputs are so large that work which grew faster than they do would never end.

func skipHeavy(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("this input is large")
	}
}

// numberedLines formats a line for each i from 1 to n, with the arguments i and i-1.
func numberedLines(n int, format string) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, format+"\n", i, i-1)
	}
	return b.String()
}

func nestedIn(n int, before, core, after string) string {
	return strings.Repeat(before, n) + core + strings.Repeat(after, n)
}

func dottedKeyOf(segments int) string { return strings.Repeat("a.", segments-1) + "a" }

// sizedCase makes a config of a given size, and the overrides that go with it.
type sizedCase func(n int) (fileSet, []string)

func sizedText(text func(n int) string) sizedCase {
	return func(n int) (fileSet, []string) { return mainOnly(text(n)), nil }
}

// assertLimit checks that the size limit is accepted, and that each size past it gets one error with the phrase.
func assertLimit(t *testing.T, cases map[string]sizedCase, phrase string, limit int, past ...int) {
	for name, build := range cases {
		t.Run(name, func(t *testing.T) {
			files, overrides := build(limit)
			assert.Empty(t, files.faults(t, config.Override(overrides...)).Error())
			for _, n := range append(past, limit+1) {
				files, overrides = build(n)
				oneFault(t, files.faults(t, config.Override(overrides...)), "limit", phrase)
			}
		})
	}
}

func TestLimitOnFileSize(t *testing.T) {
	skipHeavy(t)
	text := func(n int) string { return "a = 1\n#" + strings.Repeat("x", n-len("a = 1\n#")) }
	assertLimit(t, map[string]sizedCase{
		"top file": sizedText(text),
		"base": func(n int) (fileSet, []string) {
			return fileSet{"main.toml": `"@extends" = "base.toml"`, "base.toml": text(n)}, nil
		},
	}, "16 MiB", 16<<20)

	_, err := config.Parse("big.toml", []byte(text(16<<20+1)))
	oneFault(t, faultsIn(t, err), "limit", "16 MiB")
	_, err = config.Convert("big.cfg", []byte(text(16<<20+1)))
	oneFault(t, faultsIn(t, err), "limit", "16 MiB")
}

func TestLimitOnNesting(t *testing.T) {
	calc := func(before, after string) sizedCase {
		return sizedText(func(n int) string { return `a = "${calc: ` + nestedIn(n, before, "1", after) + `}"` })
	}
	assertLimit(t, map[string]sizedCase{
		"arrays":          sizedText(func(n int) string { return "a = " + nestedIn(n, "[", "1", "]") }),
		"inline tables":   sizedText(func(n int) string { return "a = " + nestedIn(n, "{a=", "1", "}") }),
		"header":          sizedText(func(n int) string { return "[" + dottedKeyOf(n) + "]\nb = 1" }),
		"array of tables": sizedText(func(n int) string { return "[[" + dottedKeyOf(n-1) + "]]\nb = 1" }),
		"dotted key":      sizedText(func(n int) string { return dottedKeyOf(n) + ".b = 1" }),
		"all at once":     sizedText(func(n int) string { return "[a.b]\nc.d = " + nestedIn(n-3, "[", "1", "]") }),
		"references":      sizedText(func(n int) string { return "k0 = 1\n" + numberedLines(n, `k%d = ["${k%d}"]`) }),
		"parentheses":     calc("(", ")"),
		"calls":           calc("floor(", ")"),
		"signs":           calc("-", ""),
		"powers":          calc("1**", ""),
		"nested calc":     calc("${calc: ", "}"),
		"env defaults":    sizedText(func(n int) string { return `a = "` + nestedIn(n+1, "${env:A:-", "1", "}") + `"` }),
		"extends": func(n int) (fileSet, []string) {
			return fileSet{"main.toml": "[a.b]\n'@extends' = 'base.toml'", "base.toml": "c = " + nestedIn(n-2, "[", "1", "]")}, nil
		},
		"override value": func(n int) (fileSet, []string) {
			return mainOnly("a = 1"), []string{"a=" + nestedIn(n, "[", "1", "]")}
		},
	}, "64 levels", 64, 20_000)
	assertLimit(t, map[string]sizedCase{
		"override path": func(n int) (fileSet, []string) { return mainOnly(""), []string{"+" + dottedKeyOf(n) + ".b=1"} },
	}, "64 levels", 64, 500)
}

func TestLimitOnKeyPath(t *testing.T) {
	key := func(n int) string { return strings.Repeat("k", n) }
	referring := func(format string) sizedCase {
		return sizedText(func(n int) string { return key(1024) + " = 1\n" + fmt.Sprintf(format, key(n)) })
	}
	assertLimit(t, map[string]sizedCase{
		"key":             sizedText(func(n int) string { return key(n) + " = 1" }),
		"header":          sizedText(func(n int) string { return "[" + key(n) + "]" }),
		"header and key":  sizedText(func(n int) string { return "[a.b]\n" + key(n-4) + " = 1" }),
		"inline":          sizedText(func(n int) string { return "a = { " + key(n-2) + " = [] }" }),
		"reference":       referring(`a = "${%s}"`),
		"operand of calc": referring(`a = "${calc: 1 + %s}"`),
		"override":        func(n int) (fileSet, []string) { return mainOnly(""), []string{"+" + key(n) + "=1"} },
		"extends": func(n int) (fileSet, []string) {
			return fileSet{"main.toml": "[abc]\n'@extends' = 'base.toml'", "base.toml": key(n-4) + " = 1"}, nil
		},
	}, "1 KiB", 1024, 1<<20)
}

func TestLimitOnExtendsChain(t *testing.T) {
	chain := func(top, format string) sizedCase {
		return func(n int) (fileSet, []string) {
			files := fileSet{"main.toml": fmt.Sprintf(top, n-1), "1.toml": "x = 1"}
			for i := 2; i < n; i++ {
				files[fmt.Sprintf("%d.toml", i)] = fmt.Sprintf(format, i-1)
			}
			return files, nil
		}
	}
	const atRoot, inTable = `"@extends" = "%d.toml"`, `a."@extends" = "%d.toml"`
	assertLimit(t, map[string]sizedCase{
		"at the root": chain(atRoot, atRoot),
		"in tables":   chain(inTable, inTable),
		// The second way finds half of its chain already read.
		"by the longer of two ways": chain(`"@extends" = ["16.toml", "%d.toml"]`, atRoot),
	}, "32 files", 32, 1000)
}

func TestLimitOnValues(t *testing.T) {
	skipHeavy(t)
	list := func(n int, item string) string { return "[" + strings.Repeat(item+",", n) + "]\n" }
	assertLimit(t, map[string]sizedCase{
		"by reference": sizedText(func(n int) string {
			// A row is 1,000 values with itself, and so is each reference to it.
			return "row = " + list(999, "1") + "rows = " + list(4998, `"${row}"`) + "rest = " + list(n-4_999_002, "1")
		}),
	}, "5,000,000 values", 5_000_000)

	t.Run("in one file", func(t *testing.T) {
		oneFault(t, mainOnly("a = "+list(5_000_000, "1")).faults(t), "limit", "5,000,000 values")
	})
	t.Run("many tables that extend a wide file", func(t *testing.T) {
		files := fileSet{"main.toml": numberedLines(10_000, `t%[1]d."@extends" = "wide.toml"`), "wide.toml": numberedLines(10_000, "k%d = %d")}
		oneFault(t, files.faults(t), "limit", "5,000,000 values")
	})
}

func TestLimitOnText(t *testing.T) {
	skipHeavy(t)
	const mib = 1 << 20
	// Keys are text too. Here they are 3 bytes.
	of := func(copies string) sizedCase {
		return sizedText(func(n int) string {
			return fmt.Sprintf("a = %q\nb = %s\nc = %q", strings.Repeat("x", mib), copies, strings.Repeat("x", n-63*mib-3))
		})
	}
	assertLimit(t, map[string]sizedCase{
		"in one string": of(`"` + strings.Repeat("${a}", 62) + `"`),
		"in many":       of("[" + strings.Repeat(`"${a}",`, 62) + "]"),
	}, "64 MiB", 64*mib)

	for name, first := range map[string]string{"doubling": `"xx"`, "doubling a variable": `"${env:A:-xx}"`} {
		t.Run(name, func(t *testing.T) {
			oneFault(t, mainOnly("k0 = "+first+"\n"+numberedLines(100, `k%d = "${k%d}${k%[2]d}"`)).faults(t), "limit", "64 MiB")
		})
	}
}

func TestLimitStopsDoubling(t *testing.T) {
	t.Run("of arrays", func(t *testing.T) {
		oneFault(t, mainOnly("k0 = 1\n"+numberedLines(60, `k%d = ["${k%d}", "${k%[2]d}"]`)).faults(t), "limit", "5,000,000 values")
	})
	t.Run("of extended tables", func(t *testing.T) {
		files := fileSet{"main.toml": `"@extends" = "30.toml"`, "0.toml": "x = 1"}
		for i := range 30 {
			files[fmt.Sprintf("%d.toml", i+1)] = fmt.Sprintf("a.'@extends' = '%d.toml'\nb.'@extends' = '%[1]d.toml'", i)
		}
		oneFault(t, files.faults(t), "limit", "5,000,000 values")
	})
	t.Run("of the spelling of an empty variable", func(t *testing.T) {
		cfg := mainOnly(`k0 = "${env:A:-}"` + "\n" + numberedLines(100, `k%d = "${k%d}${k%[2]d}"`)).mustLoad(t)
		assertSameMeaning(t, cfg, mainOnly(tomlText(t, cfg, config.ExportOptions{KeepEnv: true})).mustLoad(t))
	})
}

func TestLimitSparesDiamonds(t *testing.T) {
	files := fileSet{"main.toml": `"@extends" = ["a30.toml", "b30.toml"]`, "a0.toml": "t.a0 = 0", "b0.toml": "t.b0 = 0"}
	for i := range 30 {
		for _, side := range []string{"a", "b"} {
			files[fmt.Sprintf("%s%d.toml", side, i+1)] = fmt.Sprintf("'@extends' = ['a%d.toml', 'b%[1]d.toml']\nt.%s%d = 1", i, side, i+1)
		}
	}
	assert.Len(t, valueAt[map[string]int](t, files.mustLoad(t), "t"), 62)
}

func TestLimitSparesLongChains(t *testing.T) {
	n := 100_000
	if testing.Short() {
		n = 2000
	}
	// Each key refers to the next one, so that the first cannot be resolved before all the rest.
	chain := func(link, last string) fileSet {
		return mainOnly(numberedLines(n, "k%[2]d = "+link) + fmt.Sprintf("k%d = %s", n, last))
	}
	const whole = `"${k%[1]d}"`
	for name, c := range map[string]struct {
		link, last string
		want       any
	}{
		"of a number": {whole, "7", int64(7)},
		"of null":     {whole, `"${null}"`, nil},
		"of a block":  {whole, `{ "@parts" = "knob.v1" }`, &knobParams{Size: 1, Gain: 0.5, Label: "x"}},
		"of sums":     {`"${calc: k%[1]d + 1}"`, "0", int64(n)},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, valueAt[any](t, chain(c.link, c.last).mustLoad(t), "k0")) })
	}
	t.Run("that dangle", func(t *testing.T) {
		oneFault(t, chain(whole, `"${nowhere}"`).faults(t), "dangling-reference")
	})
	t.Run("that close", func(t *testing.T) {
		assert.Less(t, len(theFault(t, chain(whole, `"${k0}"`).faults(t), "cycle", "k0 → k1").Message), 1000)
	})
	t.Run("of terms", func(t *testing.T) {
		assert.Equal(t, n, valueAt[int](t, mainOnly(`a = "${calc: 0`+strings.Repeat("+1", n)+`}"`).mustLoad(t), "a"))
	})
	t.Run("of mistakes", func(t *testing.T) {
		assert.Equal(t, n, len(mainOnly(numberedLines(n, `k%d = "${gone%d}"`)).faults(t)))
	})
}

func TestLimitSparesSharedBlocks(t *testing.T) {
	for name, leaf := range map[string]string{
		"pure":     `{ "@schedules" = "constant.v1", rate = 1 }`,
		"stateful": `{ "@schedules" = "plateau.v1", max_patience = 1, scale = 0.5, schedule = 1 }`,
	} {
		t.Run(name, func(t *testing.T) {
			text := "k0 = " + leaf + "\n" + numberedLines(24, `k%d = { "@schedules" = "product.v1", schedules = ["${k%d}", "${k%[2]d}"] }`)
			cfg := mainOnly(text).mustLoad(t)
			assert.NotNil(t, valueAt[schedules.Schedule](t, cfg, "k24"))
			assert.Equal(t, text, filledText(t, cfg))

			again := mainOnly(tomlText(t, cfg, config.ExportOptions{Origins: true})).mustLoad(t)
			assert.Equal(t, hashOf(t, cfg), hashOf(t, again))
			changes, err := config.Diff(cfg, again)
			require.NoError(t, err)
			assert.Empty(t, changes)

			// Only JSON has to spell the blocks out.
			_, err = cfg.JSON(config.ExportOptions{})
			oneFault(t, faultsIn(t, err), "limit", "shared blocks")
		})
	}
}

func TestLimitSparesSharedBlocksThatDoNotBuild(t *testing.T) {
	sharing := func(leaf, marker string) fileSet {
		return mainOnly("k0 = " + leaf + "\n" + numberedLines(30, `k%d = { `+marker+`, schedules = ["${k%d}", "${k%[2]d}"] }`))
	}
	t.Run("unknown ones stay tables", func(t *testing.T) {
		cfg := sharing("1", `"@others" = "pair.v1"`).mustLoad(t, config.AllowUnknown())
		assert.Equal(t, "pair.v1", valueAt[any](t, cfg, "k30").(map[string]any)["@others"])
	})
	t.Run("an unknown one is needed", func(t *testing.T) {
		cfg := sharing(`{ "@schedules" = "other.v1" }`, `"@schedules" = "product.v1"`).mustLoad(t, config.AllowUnknown())
		_, err := cfg.ResolveAt("k30", new(schedules.Schedule))
		oneFault(t, faultsIn(t, err), "build-failed", "k0")
	})
}
