package config_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

// drawn is a value of a generated config: TOML for a leaf, or else a table or an array.
type drawn struct {
	key, leaf string
	items     []drawn
	isArray   bool
}

// drawer makes valid configs at random. References lead only to what it has finished, so they form no cycle.
type drawer struct {
	*rand.Rand
	// The key paths that can be referred to, by what they hold.
	counts, schedules, others []string
}

var drawnVars = withVars(map[string]string{"N": "12", "WORD": `a "${b}"`, "EMPTY": ""})

func (d *drawer) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d *drawer) reference(paths []string) string {
	return fmt.Sprintf("%q", "${"+d.pick(paths...)+"}")
}

func (d *drawer) count(key string) drawn {
	return drawn{key: key, leaf: d.pick("3", "20.0", "1e2", `"${env:N}"`, `"${env:EMPTY:-4}"`, `"${calc: ${env:N} // 5}"`,
		d.reference(d.counts), fmt.Sprintf("%q", "${calc: round(1.5 * "+d.pick(d.counts...)+")}"))}
}

func (d *drawer) rate(key string) drawn {
	return drawn{key: key, leaf: d.pick("1", "0.25", "1e-7", `"${env:GONE:-0.5}"`, `"${calc: 1 / 3}"`, d.reference(d.counts))}
}

func (d *drawer) text(key string) drawn {
	return drawn{key: key, leaf: d.pick(`""`, `'a\b'`, `"é\t\u0000😀"`, `"$${kept}"`, `"$$${kept}"`, `"${env:WORD}"`, `"$ ${env:WORD}/${count}"`, "'''\ntwo\nlines'''")}
}

// block returns a block with its required parameters, and with each optional one given, null or left out.
func (d *drawer) block(key, registry, name string, required []drawn, optional ...drawn) drawn {
	items := append(required, drawn{key: `"@` + registry + `"`, leaf: `"` + name + `"`})
	for _, item := range optional {
		switch d.IntN(4) {
		case 0:
			items = append(items, drawn{key: item.key, leaf: `"${null}"`})
		case 1:
			items = append(items, item)
		}
	}
	d.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return drawn{key: key, items: items}
}

func (d *drawer) schedule(key, path string, depth int) (v drawn) {
	inner := func(key string) drawn { return d.schedule(key, path+"."+key, depth-1) }
	switch choice := d.IntN(7); {
	case choice == 0 && len(d.schedules) > 0, choice == 1 && len(d.schedules) > 0:
		return drawn{key: key, leaf: d.reference(d.schedules)}
	case choice <= 2 && depth < 2:
		return d.rate(key)
	case choice == 3 && depth > 0:
		v = d.block(key, "schedules", "plateau.v1", []drawn{d.count("max_patience"), d.rate("scale"), inner("schedule")})
	case choice == 4 && depth > 0:
		factors := []drawn{d.schedule("", path+".schedules.0", depth-1), d.schedule("", path+".schedules.1", depth-1)}
		v = d.block(key, "schedules", "product.v1", []drawn{{key: "schedules", items: factors, isArray: true}})
	case choice == 5:
		v = d.block(key, "schedules", "constant.v1", []drawn{d.rate("rate")})
	default:
		v = d.block(key, "schedules", "compounding.v1", []drawn{d.rate("start"), d.rate("stop"), d.rate("compound")}, d.rate("t"))
		d.others = append(d.others, path+".t")
	}
	d.schedules = append(d.schedules, path)
	return v
}

func (d *drawer) value(key, path string, depth int) (v drawn) {
	switch choice := d.IntN(11); {
	case choice <= 1 && depth > 0:
		v = drawn{key: key, items: d.table(path+".", depth-1, "")}
	case choice == 2 && depth > 0:
		v = drawn{key: key, isArray: true}
		for i := range d.IntN(3) {
			v.items = append(v.items, d.value("", fmt.Sprint(path, ".", i), depth-1))
		}
	case choice <= 4:
		v = d.schedule(key, path, 2)
	case choice == 5:
		v = d.block(key, "parts", "knob.v1", nil, d.count("size"), d.rate("gain"), d.text("label"))
		d.others = append(d.others, path+".gain", path+".label")
	case choice == 6:
		limits := drawn{key: "limits", items: []drawn{d.count("low")}[:d.IntN(2)]}
		v = d.block(key, "parts", "holder.v1", nil, d.rate("rate"), limits, d.text("note"), drawn{key: "wait", leaf: `"1.5h"`})
		d.schedules, d.others = append(d.schedules, path+".rate"), append(d.others, path+".limits.low", path+".limits", path+".note")
	case choice == 7:
		v = d.block(key, "parts", "file.v1", []drawn{{key: "path", leaf: d.pick(`"data/a.json"`, `"../b"`, `"s3://c/d"`, `"e/${env:N}"`)}})
	case choice == 8:
		v = drawn{key: key, leaf: d.reference(d.others)}
	case choice == 9:
		v = d.text(key)
	default:
		v = drawn{key: key, leaf: d.pick("true", "-0.0", "nan", "-inf", "0xFF", "1e100", "1979-05-27", "07:32:00.5", "1979-05-27 07:32:00-07:00", `"${null}"`)}
	}
	d.others = append(d.others, path)
	return v
}

func (d *drawer) table(prefix string, depth int, suffix string) (items []drawn) {
	keys := []string{"a", "b-c", "0", `"x.y"`, `"é }"`, `"null"`, "env", `"${k}"`, `""`}
	for _, i := range d.Perm(len(keys))[:d.IntN(5)] {
		key := keys[i] + suffix
		if strings.HasSuffix(keys[i], `"`) {
			key = strings.TrimSuffix(keys[i], `"`) + suffix + `"`
		}
		items = append(items, d.value(key, prefix+key, depth))
	}
	return items
}

func (d *drawer) inline(v drawn) string {
	if v.leaf != "" {
		return v.leaf
	}
	var items []string
	for _, item := range v.items {
		if v.isArray {
			items = append(items, d.inline(item))
		} else {
			items = append(items, d.pairs("", item)...)
		}
	}
	if v.isArray {
		return "[" + strings.Join(items, d.pick(", ", ", # why\n")) + "]"
	}
	return "{" + strings.Join(items, ", ") + d.pick("}", " }")
}

// pairs spells v inline, or with dotted keys.
func (d *drawer) pairs(prefix string, v drawn) (pairs []string) {
	if v.isArray || len(v.items) == 0 || d.IntN(2) == 0 {
		return []string{prefix + v.key + " = " + d.inline(v)}
	}
	for _, item := range v.items {
		pairs = append(pairs, d.pairs(prefix+v.key+".", item)...)
	}
	return pairs
}

// section spells a table's items, some under headers of their own.
func (d *drawer) section(prefix string, items []drawn) string {
	var keys, sections string
	for _, v := range items {
		isTable := func(v drawn) bool { return v.leaf == "" && !v.isArray }
		switch header := d.IntN(2) == 0; {
		case header && isTable(v):
			sections += "\n[" + prefix + v.key + "]\n" + d.section(prefix+v.key+".", v.items)
		case header && len(v.items) > 0 && !slices.ContainsFunc(v.items, func(item drawn) bool { return !isTable(item) }):
			for _, item := range v.items {
				sections += "[[" + prefix + v.key + "]] # one more\n" + d.section(prefix+v.key+".", item.items)
			}
		default:
			keys += strings.Join(d.pairs(d.pick("", "  "), v), "\n") + d.pick("\n", " # note\n")
		}
	}
	return keys + sections
}

// split deals a table's leaves out to two tables that merge to it.
func (d *drawer) split(items []drawn) (base, own []drawn) {
	for _, v := range items {
		switch choice := d.IntN(4); {
		case choice <= 1 && !v.isArray && len(v.items) > 0:
			first, second := d.split(v.items)
			base, own = append(base, drawn{key: v.key, items: first}), append(own, drawn{key: v.key, items: second})
		case choice == 2:
			base = append(base, v)
		default:
			own = append(own, v)
		}
	}
	return base, own
}

// drawConfig returns one config twice: in one file, and spread over several.
func drawConfig(seed uint64) (whole, spread fileSet) {
	d := &drawer{Rand: rand.New(rand.NewPCG(seed, 1)), counts: []string{"count"}, others: []string{"count"}}
	items := slices.Concat([]drawn{{key: "count", leaf: "8"}}, d.table("", 3, ""), d.table("", 3, "2"))
	base, own := d.split(items)
	spread = fileSet{"base.toml": d.section("", base)}
	if i := slices.IndexFunc(own, func(v drawn) bool { return !v.isArray && len(v.items) > 0 }); i >= 0 {
		spread["table.toml"] = d.section("", own[i].items)
		own[i].items = []drawn{{key: `"@extends"`, leaf: `"table.toml"`}}
	}
	spread["main.toml"] = "'@extends' = 'base.toml'\n" + d.section("", own)
	return mainOnly(d.section("", items)), spread
}

func TestExportsKeepTheMeaning(t *testing.T) {
	for seed := range uint64(200) {
		whole, spread := drawConfig(seed)
		ok := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			want := whole.mustLoad(t, drawnVars)
			for _, files := range []fileSet{whole, spread} {
				cfg := files.mustLoad(t, drawnVars)
				assertSameMeaning(t, want, cfg)

				assertSameMeaning(t, want, mainOnly(tomlText(t, cfg, config.ExportOptions{Origins: seed%2 == 0, ShowEnv: true})).mustLoad(t))
				assertSameMeaning(t, want, mainOnly(tomlText(t, cfg, config.ExportOptions{})).mustLoad(t, drawnVars))
				assertSameMeaning(t, want, mainOnly(tomlText(t, cfg, config.ExportOptions{KeepEnv: true})).mustLoad(t, drawnVars))

				filled := maps.Clone(files)
				filled["main.toml"] = filledText(t, cfg)
				cfg = filled.mustLoad(t, drawnVars)
				assertSameMeaning(t, want, cfg)
				assert.Equal(t, filled["main.toml"], filledText(t, cfg), "a second fill adds nothing")
			}
		})
		require.True(t, ok, "%v\n%v", whole, spread)
	}
}

// A fingerprint is stored with a run's results. If this test fails, the code must change and not the hash.
func TestFingerprintsAreFrozen(t *testing.T) {
	files, err := filepath.Glob("testdata/fingerprints/*.toml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			want, err := os.ReadFile(strings.TrimSuffix(file, ".toml") + ".hash")
			require.NoError(t, err)
			cfg, err := config.Load(file, config.Components(partSet), config.AllowUnknown(), drawnVars)
			require.NoError(t, err)
			assert.Equal(t, strings.TrimSpace(string(want)), hashOf(t, cfg))
		})
	}
}
