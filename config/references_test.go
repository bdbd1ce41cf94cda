package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/schedules"
)

const referredTo = `
n = 3
rate = 1e-5
on = true
list = [{ "x.y" = "deep" }]
"null" = 4
alias = "${list}"
escaped = "$${n}"
nothing = "${null}"
plain = {}
knob = { "@parts" = "knob.v1", size = "${null}" }
holder = { "@parts" = "holder.v1" }
borrower = { "@parts" = "holder.v1", limits = "${plain}" }
late = { "@parts" = "${name}", limits = {} }
name = "holder.v1"
`

func TestReferenceValues(t *testing.T) {
	for written, want := range map[string]any{
		"${n}":                     int64(3),
		"${ on }":                  true,
		"${n}-${rate}-${on}":       "3-1e-05-true",
		`${list.0."x.y"}`:          "deep",
		`${alias.0."x.y"}`:         "deep",
		`${"null"}`:                int64(4),
		"${nothing}":               nil,
		"${nothing:-none}":         nil,
		"<${nothing:-None}>":       "<None>",
		"$${n} $n {n} $":           "${n} $n {n} $",
		"${escaped}":               "${n}",
		"<${escaped}>":             "<${n}>",
		"${knob.gain}":             0.5,
		"${knob.size}":             int64(1),
		"${holder.note}":           nil,
		"${holder.rate.scale}":     0.5,
		"${holder.limits}":         map[string]any{"low": int64(2)},
		"${borrower.limits.low}":   int64(2),
		"${late.limits.low}":       int64(2),
		"${late.limits}":           map[string]any{"low": int64(2)},
		"${calc: knob.gain * n}th": "1.5th",
	} {
		t.Run(written, func(t *testing.T) {
			assert.Equal(t, want, valueAt[any](t, mainOnly("v = '"+written+"'"+referredTo).mustLoad(t), "v"))
		})
	}
}

func TestReferenceMistakes(t *testing.T) {
	for _, c := range []struct{ written, code, phrase string }{
		{"${rat}", "dangling-reference", "did you mean ${rate}?"},
		{"${knob.gian}", "dangling-reference", "did you mean ${knob.gain}?"},
		{"${list.1}", "dangling-reference", "an array of 1 item"},
		{"${n.x}", "dangling-reference", "n is 3"},
		{"${HOME}", "dangling-reference", "${env:HOME}"},
		{"a ${n", "bad-reference", "not closed"},
		{"${}", "bad-reference", "not a reference"},
		{"${knob:size}", "bad-reference", "${knob.size}"},
		{"${list[0]}", "bad-reference", "${list.0}"},
		{"${oc.env:A,b}", "bad-reference", "${env:A:-b}"},
		{"${n * 2}", "bad-reference", "${calc: n * 2}"},
		{"a${null}", "bad-reference", "inside text"},
		{"a${nothing}", "bad-reference", "inside text"},
		{"a${nothing:-null}", "bad-reference", "inside text"},
		{"a${nothing:-${list.0}}", "bad-reference", "inside text"},
		{"a${list}", "bad-reference", "inside text"},
		{"${v}", "cycle", "v → v"},
		{"${user}", "cycle", "v → user → v"},
	} {
		t.Run(c.written, func(t *testing.T) {
			// The key user shows that a mistake is not reported again where it is passed on.
			faults := mainOnly("v = '" + c.written + "'\nuser = '${v}'" + referredTo).faults(t)
			assert.Equal(t, "v", theFault(t, faults, c.code, c.phrase, "main.toml:1:1").Path)
		})
	}
	oneFault(t, mainOnly("a.b = '${c}'\nc.d = ['${a}']").faults(t), "cycle", "a → a.b → c → c.d.0 → a")
}

func TestReferenceSharesTheBuiltObject(t *testing.T) {
	for name, rate := range map[string]string{
		"written":     ", rate = { '@schedules' = 'plateau.v1', max_patience = 1, scale = 0.5, schedule = 1 }",
		"default":     "",
		"set to null": ", rate = '${null}'",
	} {
		t.Run(name, func(t *testing.T) {
			cfg := mainOnly("a = '${holder.rate}'\nb = ['${a}', '${holder.rate}']\nholder = { '@parts' = 'holder.v1'" + rate + " }").mustLoad(t)
			var first, second struct {
				A      schedules.Schedule
				B      []schedules.Schedule
				Holder part
			}
			_, err := cfg.Resolve(&first)
			require.NoError(t, err)
			for _, shared := range append(first.B, first.Holder.(*holderParams).Rate) {
				assert.Same(t, first.A, shared)
			}
			_, err = cfg.Resolve(&second)
			require.NoError(t, err)
			assert.NotSame(t, first.A, second.A, "each resolve builds its own")
		})
	}
}

func TestNullStaysOutsideParameters(t *testing.T) {
	assert.JSONEq(t, `{"a": null, "b": [1, null]}`, jsonText(t, mainOnly("a = '${null}'\nb = [1, '${a}']").mustLoad(t)))
	oneFault(t, mainOnly("f = { '@parts' = 'file.v1', path = '${null}' }").faults(t), "missing-parameter", "f.path")
}
