package hydra_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

type files map[string]string

const (
	global  = "# @package _global_\n"
	choiceM = "defaults: [_self_, m: a]\n"
)

// Each case has the top config c.yaml. Without a warning, our result must be Hydra's. With one, it must not be, unless agrees is set.
var cases = []struct {
	name    string
	files   files
	choices string
	hydra   string
	warns   string
	agrees  bool
}{
	{name: "no _self_", files: files{"c": "defaults: [m: a.yaml]\nm: {x: 2, l: [3]}", "m/a": "x: 1\ny: 1\nl: [1, 2]"}, hydra: `{"m":{"x":2,"y":1,"l":[3]}}`},
	{name: "_self_ before a part", files: files{"c": choiceM + "m:\n  x: 2", "m/a": "x: 1"}, hydra: `{"m":{"x":1}}`, warns: "c:3"},
	{name: "_self_ before another choice", files: files{"c": choiceM + "m:\n  x: 2", "m/a": "", "m/b": "x: 1"}, choices: "m=b", hydra: `{"m":{"x":1}}`, warns: "c:3"},
	{name: "_self_ before a file", files: files{"c": "defaults: [_self_, b]\nx: 2", "b": "x: 1"}, hydra: `{"x":1}`, warns: "c:2"},
	{name: "a list of choices", files: files{"c": "defaults: [m: [a, b]]", "m/a": "x: 1\ny: 1", "m/b": "x: 2"}, hydra: `{"m":{"x":2,"y":1}}`},
	{name: "optional and null", files: files{"c": "defaults: [optional m: z, n: null]", "m/a": "x: 1"}, hydra: `{}`},
	{name: "a required choice", files: files{"c": "defaults:\n- _self_\n- m: ???\nm: {x: 2}", "m/a": "", "m/b": "x: 1"}, choices: "m=b", hydra: `{"m":{"x":1}}`, warns: "c:4"},
	{name: "nested groups", files: files{"c": choiceM, "m/a": "defaults: [o: s]", "m/o/s": "x: 1"}, hydra: `{"m":{"o":{"x":1}}}`},
	{name: "targets that change places", files: files{"c": choiceM, "m/a": "defaults: [o: s]\n_target_: N\nh: {_target_: H}", "m/o/s": "_target_: O"},
		hydra: `{"m":{"o":{"_target_":"O"},"_target_":"N","h":{"_target_":"H"}}}`, warns: "m/a:2", agrees: true},
	{name: "targets that keep their places", files: files{"c": choiceM, "m/a": "defaults: [o: s]\n_target_: N\no: {}\nh: {_target_: H}", "m/o/s": "_target_: O"},
		hydra: `{"m":{"o":{"_target_":"O"},"_target_":"N","h":{"_target_":"H"}}}`},
	{name: "a part in a subfolder", files: files{"c": "defaults: [m: sub/a]", "m/sub/a": "defaults: [b]", "m/b": "x: 1"}, hydra: `{"m":{"x":1}}`},
	{name: "a file in a folder", files: files{"c": "defaults: [m/a, m/a@p.q]", "m/a": "x: 1"}, hydra: `{"m":{"x":1},"p":{"q":{"x":1}}}`},
	{name: "an empty package", files: files{"c": choiceM, "m/a": "defaults: [/n/a@, /n/b@_here_]", "n/a": "x: 1", "n/b": "y: 2"}, hydra: `{"m":{"x":1,"y":2}}`},
	{name: "an appended experiment", files: files{"c": choiceM, "m/a": "x: 1", "m/b": "x: 2", "e/big": global + "defaults: [override /m: b]\ny: 3"},
		choices: "+e=big", hydra: `{"m":{"x":2},"y":3}`},
	{name: "a key named like a folder", files: files{"c": "m: a", "m/a": "x: 1"}, hydra: `{"m":"a"}`},
	{name: "old line endings", files: files{"c": choiceM, "m/a": "\r# @package p\rx: 1 # One.\ry: 2"}, hydra: `{"p":{"x":1,"y":2}}`},
	{name: "a group that a root part brings", files: files{"c": choiceM, "m/a": global + "defaults: [/p: a]\nx: 2", "p/a": global + "x: 1\ny: 1"}, hydra: `{"x":2,"y":1}`},
	{name: "a root part before _self_", files: files{"c": "defaults: [m: a, _self_]\nx: 2", "m/a": global + "x: 1"}, hydra: `{"x":2}`, warns: "m/a:2"},
	{name: "a root part before a group", files: files{"c": "defaults: [e: null, m: a]", "e/a": global + "m: {x: 1}", "m/a": "", "m/b": "x: 2"},
		choices: "e=a m=b", hydra: `{"m":{"x":2}}`, warns: "e/a:2"},
	{name: "another package", files: files{"c": choiceM, "m/a": "# @package p.q\nx: 1"}, hydra: `{"p":{"q":{"x":1}}}`},
	{name: "a package inside the group", files: files{"c": choiceM, "m/a": "# @package m.q\nx: 1"}, hydra: `{"m":{"q":{"x":1}}}`},
	{name: "a package after a comment", files: files{"c": choiceM, "m/a": "# A\n" + global + "x: 1"}, hydra: `{"m":{"x":1}}`},
	{name: "a group at a package", files: files{"c": "defaults: [m@p: a]", "m/a": "x: 1"}, hydra: `{"p":{"x":1}}`, warns: "c:1", agrees: true},
	{name: "an override in a plain part", files: files{"c": "defaults: [n: a, m: a]", "m/a": "defaults: [override /n@_global_.n: b]", "n/a": "x: 1", "n/b": "x: 2"},
		hydra: `{"n":{"x":2},"m":{}}`, warns: "m/a:1"},
	{name: "a computed choice", files: files{"c": "defaults:\n- m: a\n- n: ${m}", "m/a": "x: 1", "n/a": "x: 2"}, hydra: `{"m":{"x":1},"n":{"x":2}}`, warns: "c:3"},
	{name: "null over a table", files: files{"c": "defaults: [m: a]\nm: null", "m/a": "x: 1"}, hydra: `{"m":null}`},
	{name: "a table over null", files: files{"c": choiceM + "m: null", "m/a": "x: 1"}, hydra: `{"m":{"x":1}}`, warns: "c:2"},
	{name: "??? over a value", files: files{"c": "defaults: [b]\nx: ???", "b": "x: 1"}, hydra: `{"x":1}`, warns: "c:2"},
	{name: "a table into a reference", files: files{"c": "defaults: [b]\nv: {y: 2}\nt: {x: 3}", "b": "t: {x: 1}\nv: ${t}"},
		hydra: `{"t":{"x":3},"v":{"x":1,"y":2}}`, warns: "c:2"},
	{name: "the hydra table", files: files{"c": "x: 1\nhydra: {run: {dir: out}}"}, hydra: `{"x":1}`, warns: "c:2", agrees: true},
	{name: "a number as a key", files: files{"c": "t:\n  1: a\n  '2': b"}, hydra: `{"t":{"1":"a","2":"b"}}`, warns: "c:2", agrees: true},
	{name: "a key with @", files: files{"c": "t:\n  '@k': a"}, hydra: `{"t":{"@k":"a"}}`, warns: "c:2"},
	{name: "paths", files: files{"c": "l: [{a/b: 1}, '${.0}']\nt:\n  x: ${l[0].a/b}\n  y: ${..t[x]}"}, hydra: `{"l":[{"a/b":1},{"a/b":1}],"t":{"x":1,"y":1}}`},
	{name: "escapes", files: files{"c": `{x: 1, a: '\${x}', b: '\\${x}', c: 'a\b"$'}`}, hydra: `{"x":1,"a":"${x}","b":"\\1","c":"a\\b\"$"}`},
	{name: "a dollar before a reference", files: files{"c": "x: 1\na: $${x}"}, hydra: `{"x":1,"a":"$1"}`, warns: "c:2"},
	{name: "a nested path", files: files{"c": "k: x\nx: 1\na: ${${k}}"}, hydra: `{"k":"x","x":1,"a":1}`, warns: "c:3"},
	{name: "floats and null in text", files: files{"c": "f: 1e-5\ng: 1e3\nN: null\na: ${f} ${g} ${N}"}, hydra: `{"f":1e-5,"g":1000,"N":null,"a":"1e-05 1000.0 None"}`},
	{name: "another file's null in text", files: files{"c": "defaults: [b]\na: a${z}", "b": "z: null"}, hydra: `{"z":null,"a":"aNone"}`, warns: "c:2"},
	{name: "a boolean in text", files: files{"c": "b: yes\nc: ${b}\na: a${c}"}, hydra: `{"b":true,"c":true,"a":"aTrue"}`, warns: "c:3"},
	{name: "a list in text", files: files{"c": "b: [1]\na: a${b}"}, hydra: `{"b":[1],"a":"a[1]"}`, warns: "c:2"},
	{name: "oc.env", files: files{"c": "a: ${oc.env:HY_SET}\nb: ${oc.env:HY_UNSET, 1e-3 }\nc: ${oc.env:HY_UNSET,null}\nd: ${oc.env:HY_SET,null}\ne: ${oc.env:HY_UNSET,'a, ${a}'}"},
		hydra: `{"a":"5","b":"0.001","c":null,"d":"5","e":"a, 5"}`},
	{name: "oc.env with null in text", files: files{"c": "a: a${oc.env:HY_UNSET,null}"}, hydra: `{"a":"aNone"}`, warns: "c:1"},
	{name: "oc.env with a boolean", files: files{"c": "a: ${oc.env:HY_UNSET,false}"}, hydra: `{"a":"False"}`, warns: "c:1"},
	{name: "oc.env with a number's key", files: files{"c": "x: 1\na: ${oc.env:HY_UNSET,${x}}"}, hydra: `{"x":1,"a":"1"}`, warns: "c:2"},
	{name: "oc.select", files: files{"c": "z: null\na: ${oc.select:q}\nb: ${oc.select:Q,'1'}\nc: ${oc.select:z,2}\nd: ${oc.select:z.q,true}\n" +
		"e: ${oc.select:env,${b}}\nf: ${oc.select:q,x${b}}\ng: v${oc.select:q,1.10}"},
		hydra: `{"z":null,"a":null,"b":"1","c":null,"d":true,"e":"1","f":"x1","g":"v1.1"}`},
	{name: "oc.select of ???", files: files{"c": "x: ???\na: ${oc.select:x,1}"}, hydra: `{"x":"???","a":1}`, warns: "c:2"},
	{name: "oc.decode", files: files{"c": "a: ${oc.decode:${oc.env:HY_SET}}"}, hydra: `{"a":5}`, warns: "c:1"},
	{name: "eval", files: files{"c": "x: 3\na: ${eval:'max(${x}, 1) // 2 + 1e1'}\nb: ${eval:${x} * ${eval:${x}-1}}"}, hydra: `{"x":3,"a":11,"b":6}`},
	{name: "eval of more", files: files{"c": "a: ${eval:'1 if 2 else 3'}"}, hydra: `{"a":1}`, warns: "c:1"},
	{name: "eval of text", files: files{"c": "x: 1+1\na: ${eval:'${x}*2'}"}, hydra: `{"x":"1+1","a":3}`, warns: "c:2"},
	{name: "eval of a negative base", files: files{"c": "x: -2\na: ${eval:'${x}**2'}"}, hydra: `{"x":-2,"a":-4}`, warns: "c:2"},
}

func (f files) write(t *testing.T) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, text := range f {
		name = filepath.Join(dir, name+".yaml")
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
	return dir
}

func TestTheResultIsHydrasOrHasAWarning(t *testing.T) {
	binary := testenv.Binary(t)
	t.Setenv("HY_SET", "5")
	place := regexp.MustCompile(`(?m)^(\S+)\.yaml(:\d+):\d+: warning\[unconvertible\]`)
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			output := t.TempDir()
			convert := exec.Command(binary, "convert", ".", "--output", output)
			convert.Dir = c.files.write(t)
			printed, err := convert.CombinedOutput()
			require.NoError(t, err, "%s", printed)
			var warned []string
			for _, match := range place.FindAllStringSubmatch(string(printed), -1) {
				warned = append(warned, filepath.ToSlash(match[1])+match[2])
			}
			assert.Equal(t, c.warns, strings.Join(warned, " "), "%s", printed)

			args := []string{"resolve", filepath.Join(output, "c.toml"), "--format", "json"}
			for choice := range strings.FieldsSeq(c.choices) {
				args = append(args, "--set", choice)
			}
			resolved, _ := exec.Command(binary, args...).CombinedOutput() // A refusal is a difference too.
			var want, got any
			require.NoError(t, json.Unmarshal([]byte(c.hydra), &want))
			isSame := json.Unmarshal(resolved, &got) == nil && assert.ObjectsAreEqual(want, got)
			assert.Equal(t, c.warns == "" || c.agrees, isSame, "%s", resolved)
		})
	}
}

const composeWithHydra = `
import json, sys
from hydra import compose, initialize_config_dir
from omegaconf import OmegaConf

OmegaConf.register_new_resolver("eval", eval)
for folder, *choices in json.load(sys.stdin):
    with initialize_config_dir(folder, version_base="1.3"):
        print(json.dumps(OmegaConf.to_container(compose("c", choices), resolve=True)))
`

func TestTheCasesHaveHydrasOwnResults(t *testing.T) {
	python := exec.Command(testenv.Tool(t, "python"), "-W", "ignore", "-c", composeWithHydra)
	t.Setenv("HY_SET", "5")
	var jobs [][]string
	for _, c := range cases {
		jobs = append(jobs, append([]string{c.files.write(t)}, strings.Fields(c.choices)...))
	}
	input, err := json.Marshal(jobs)
	require.NoError(t, err)
	python.Stdin, python.Stderr = bytes.NewReader(input), os.Stderr
	printed, err := python.Output()
	require.NoError(t, err)
	results := strings.Split(strings.TrimSpace(string(printed)), "\n")
	require.Len(t, results, len(cases))
	for i, c := range cases {
		assert.JSONEq(t, c.hydra, results[i], c.name)
	}
}
