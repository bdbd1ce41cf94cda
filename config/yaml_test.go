package config_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
)

func inUTF16(text string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
	return string(data)
}

// Each file must mean what the TOML beside it does, with the same types.
func TestYAMLAndJSONAreRead(t *testing.T) {
	for name, test := range map[string]struct{ text, toml string }{
		"floats.yaml":    {"a: [1e-4, 1.0e-05, 3E2, .5, 1., -.inf]", "a = [1e-4, 1e-5, 300.0, 0.5, 1.0, -inf]"},
		"integers.yaml":  {"a: [70_000, 010, 0x1F, 0b11, 1:30, -3]", "a = [70000, 8, 31, 3, 90, -3]"},
		"booleans.yaml":  {"a: [yes, No, on, OFF, True]", "a = [true, false, true, false, true]"},
		"nulls.yaml":     {"a:\nb: ~\nc: null", "a = '${null}'\nb = '${null}'\nc = '${null}'"},
		"text.yaml":      {"a: [y, '1', \"yes\", 2024-01-02, 1.2.3, 09, None]", "a = ['y', '1', 'yes', '2024-01-02', '1.2.3', '09', 'None']"},
		"blocks.yaml":    {"a: |\n  1\nb: >-\n  x\n  y", "a = \"1\\n\"\nb = 'x y'"},
		"keys.yaml":      {"1: a\nx.y: b", "1 = 'a'\n'x.y' = 'b'"},
		"anchors.yaml":   {"a: &x [1]\nb: *x", "a = [1]\nb = [1]"},
		"merge.yaml":     {"a: &a {x: 1, y: 1}\nb: {y: 2, <<: *a}", "a = {x = 1, y = 1}\nb = {y = 2, x = 1}"},
		"merges.yaml":    {"a: {<<: [{x: 1}, {x: 2, y: 2}]}", "a = {x = 1, y = 2}"},
		"tags.yaml":      {"a: [!!str 1, !!float 1, !!int '2', !!python/tuple [1]]", "a = ['1', 1.0, 2, [1]]"},
		"path.yaml":      {"a: !!python/object/apply:pathlib.PosixPath [/, data]", "a = '/data'"},
		"markers.yaml":   {"---\na: 1\n---\n", "a = 1"},
		"empty.yaml":     {"# nothing\n", ""},
		"reference.yaml": {"a: ${b}\nb: ${oc.env:HOME}", "a = '$${b}'\nb = '$${oc.env:HOME}'"},
		"windows.YML":    {"\ufeffa: 1\r\nb: |\r\n  é\r\n", "a = 1\nb = \"é\\n\""},
		"utf16.yaml":     {inUTF16("a: é\r\n"), "a = 'é'"},
		"types.json":     {`{"a": [1, 1.0, 1e-4, true, "${b}"], "b": {"c": null}}`, "a = [1, 1.0, 1e-4, true, '$${b}']\nb.c = '${null}'"},
		"python.json":    {`{"a": [NaN, Infinity, -Infinity, "NaN"]}`, "a = [nan, inf, -inf, 'NaN']"},
		"utf16.json":     {inUTF16("{\r\n\"a\": \"é\"}"), "a = 'é'"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, err := config.Parse(name, []byte(test.text))
			require.NoError(t, err)
			assert.Equal(t, jsonText(t, mainOnly(test.toml).mustLoad(t)), jsonText(t, cfg))
		})
	}
}

func TestMistakesInYAMLAndJSON(t *testing.T) {
	bomb := "a0: &a0 x\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	for name, test := range map[string]struct{ text, code, start, phrase string }{
		"twice.yaml":     {"a:\n  b: 1\n  b: 2", "duplicate-key", ":3:3", "at line 2"},
		"syntax.yaml":    {"a: 1\r\né: b: c\r\n", "syntax", ":2:5", "not YAML"},
		"tab.yaml":       {"a:\n\tb: 1", "syntax", ":2:1", "no tab"},
		"pasted.yaml":    {"a: 1\nb:\u00a0c: d: e", "syntax", ":2:", "no-break space"},
		"tag.yaml":       {"a: 1\nb: !include other.yaml", "bad-value", ":2:4", "!include"},
		"code.yaml":      {"a: !!python/object/apply:os.getcwd []", "bad-value", ":1:4", "os.getcwd"},
		"documents.yaml": {"a: 1\n---\nb: 2", "syntax", ":3:1", "second one"},
		"list.yaml":      {"- a", "wrong-type", ":1:1", "table of keys"},
		"circle.yaml":    {"a: &a [*a]", "cycle", ":1:8", "alias"},
		"merge.yaml":     {"a: {<<: 1}", "bad-value", ":1:9", "<< takes"},
		"large.yaml":     {"a: 99999999999999999999", "bad-value", ":1:4", "64 bits"},
		"extends.yaml":   {"'@extends': a.toml", "bad-extends", ":1:1", "only in TOML"},
		"bomb.yaml":      {bomb, "limit", ":", "values"},
		"twice.json":     {"{\"a\": 1,\n \"a\": 2}", "duplicate-key", ":2:2", "at line 1"},
		"comma.json":     {"{\"a\": NaN,\n}", "syntax", ":2:1", "not JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := config.Parse(name, []byte(test.text))
			fault := theFault(t, faultsIn(t, err), test.code, name+test.start)
			assert.Contains(t, fault.Message+fault.Hint, test.phrase)
		})
	}
}

func TestTOMLExtendsYAML(t *testing.T) {
	cfg := fileSet{
		"base.yaml": "steps: 1_000\nout: ${HOME}\nblank:\n",
		"more.json": `{"empty": null}`,
		"main.toml": `"@extends" = ["base.yaml", "more.json"]
own = "${null}"
alias = "${blank}"
copies = ["${steps}", "${out}", "${blank}"]
defaults = ["${blank:-${late}}", "${empty:-2}", "${alias:-3}", "${blank.inner:-4}", "${own:-5}"]
late = "${calc: steps // 1000}"`,
	}.mustLoad(t)
	assert.JSONEq(t, `{"steps": 1000, "out": "${HOME}", "blank": null, "empty": null, "own": null, "alias": null,
		"copies": [1000, "${HOME}", null], "defaults": [1, 2, 3, 4, null], "late": 1}`, jsonText(t, cfg))
}
