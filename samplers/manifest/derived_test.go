package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	monoCut  = `{"start":1,"duration":3.5,"num":7,"type":"MonoCut"}` + "\n"
	mixedCut = `{"num":8,"tracks":[{"cut":{"duration":0.2},"type":"MonoCut","offset":0.1},{"cut":{"duration":0.25}}],"type":"MixedCut"}` + "\n"
)

func TestSizesAreDerived(t *testing.T) {
	long := "[" + strings.Repeat("1,", 150_000) + "1]"
	for _, test := range []struct {
		file file
		want [][]float64
	}{
		{named("a.jsonl", `{"t":[1, 2]}`+"\n"+`{"t":[ ]}`+"\n"+`{"T":["a,b",[1,2],{"c":1,"d":2} ]}`, "t"), [][]float64{{2}, {0}, {3}}},
		{named("a.json", `[{"x":{"t":[]},"n":4},{"n":5,"x":{"t":[null]}}]`, "x.t", "n"), [][]float64{{0, 4}, {1, 5}}},
		{named("a.jsonl", `{"t":[7,8]}`, "t", "t.1").as("jsonl"), [][]float64{{2, 8}}},
		{named("a.jsonl", `{"t":[7,8],"T":5}`, "t"), [][]float64{{5}}},
		{named("a.jsonl", `{"a":`+long+`,"b":[1],"n":3}`, "a", "b", "n"), [][]float64{{150_001, 1, 3}}},
		{named("a.jsonl", `{"id":"a","input_ids":[9]}`+"\n"+`{"id":"b","input_ids":[1,2]}`), [][]float64{{1}, {2}}},
		{named("a.jsonl", `{"shape":[9]}`+"\n"+`{"shape":[4]}`), [][]float64{{9}, {4}}},
		{named("a.csv", "id,t\na,\"[1, 2, 3]\"\nb,[4]\nc,\"[\"\"x,y\"\"]\"\n", "t"), [][]float64{{3}, {1}, {1}}},

		{named("a.jsonl", mixedCut+monoCut+mixedCut, "duration"), [][]float64{{0.3}, {3.5}, {0.3}}},
		{named("a.jsonl", monoCut+mixedCut+monoCut, "num", "Duration"), [][]float64{{7, 3.5}, {8, 0.3}, {7, 3.5}}},
		{named("a.jsonl", mixedCut), [][]float64{{0.3}}},
		{named("a.jsonl", mixedCut, "tracks.1.cut.duration"), [][]float64{{0.25}}},
		{named("a.jsonl", `{"duration":9,`+mixedCut[1:], "duration"), [][]float64{{9}}},
		{named("a.json", `[{"tracks":[{"offset":2,"cut":`+mixedCut+`}]}]`, "duration"), [][]float64{{2.3}}},

		{named("train/segments", "u1 rec 0.1 0.4\r\n\r\nu2\trec\t1.234 2.234 1\r\n"), [][]float64{{0.3}, {1}}},
		{named("segments.gz", gzipped("0 1 2 3\n1 1 3 7\n")), [][]float64{{1}, {4}}},
		{named("segments", "u1 1001 2 5\n", "2"), [][]float64{{5}}},
		{named("segments", "u1 1001 2 5\n").as("ids"), [][]float64{{1001, 2, 5}}},
		{named("other", "u1 1001 2 5\n").as("ids"), [][]float64{{1001, 2, 5}}},
		{named("segments", "u1 2.5\n"), [][]float64{{2.5}}},
		{named("segments", "[1, 2, 3, 4]\n[5, 6, 7, 8]\n"), [][]float64{{1, 2, 3, 4}, {5, 6, 7, 8}}},
	} {
		got, err := test.file.read(t)
		require.NoError(t, err, "%.200q", test.file.text)
		assert.Equal(t, test.want, got, "%.200q", test.file.text)
	}
}

func TestFaultsInDerivedSizes(t *testing.T) {
	deep := strings.Repeat(`{"tracks":[{"cut":`, 40) + `{"duration":1}` + strings.Repeat("}]}", 40)
	for want, given := range map[string]file{
		`:2: field "t": "[1]" is not a number`:                    named("a.jsonl", `{"t":3}`+"\n"+`{"t":[1]}`, "t"),
		`:2: field "t": "3" is a number, but`:                     named("a.jsonl", `{"t":[1]}`+"\n"+`{"t":3}`, "t"),
		`:2: field "t": the value is missing`:                     named("a.jsonl", `{"t":[1]}`+"\n"+`{"t":null}`, "t"),
		`:1: field "t": "[1]" is not a number`:                    named("a.jsonl", `{"t":"[1]"}`, "t"),
		`:2: field "t": "[1 ... 9]" is not a number`:              named("a.csv", "id,t\na,[1 ... 9]\n", "t"),
		`:2: field "tracks": the mixed cut has no tracks`:         named("a.jsonl", monoCut+`{"tracks":[],"type":"MixedCut"}`, "duration"),
		`:1: field "tracks.0.cut.duration": the value is missing`: named("a.jsonl", `{"tracks":[{}],"type":"MixedCut"}`, "duration"),
		`:1: field "tracks.0.offset": "-1" is negative`:           named("a.jsonl", `{"tracks":[{"offset":-1,"cut":{"duration":2}}]}`, "duration"),
		`:1: field "duration": it is missing`:                     named("a.jsonl", `{"tracks":[{"duration":2}]}`, "duration"),
		`nested deeper than the limit`:                            named("a.jsonl", deep, "duration"),
		`:1: field "end": the segment ends at 1, before`:          named("segments", "u r 2 1\n"),
		`:1: field "end": -1 stands for the end`:                  named("segments", "u r 2 -1\n"),
		`:1: field "start": "0,5" is ambiguous`:                   named("segments", "u 1 0,5 2,5\n"),
		`:2: "v r 1" is not a segment`:                            named("segments", "u r 0 1\nv r 1"),
	} {
		assert.ErrorContains(t, given.fault(t), want)
	}
}
