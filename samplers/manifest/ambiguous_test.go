package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// flat returns the sizes of all the samples, one after another.
func (f file) flat(t *testing.T) (sizes []float64) {
	t.Helper()
	samples, err := f.read(t)
	assert.NoError(t, err, "%s, %.80q", f.name, f.text)
	for _, sample := range samples {
		sizes = append(sizes, sample...)
	}
	return sizes
}

func TestWhatHasTwoReadingsIsRefusedUntilItIsSettled(t *testing.T) {
	type setting struct {
		flag  string
		apply func(file) file
	}
	fields := func(names ...string) setting {
		return setting{"--fields", func(f file) file { return f.naming(names...) }}
	}
	format := func(name string) setting {
		return setting{"--data-format " + name, func(f file) file { return f.as(name) }}
	}
	quotes := func(how string) setting { return setting{"--quotes", func(f file) file { return f.quoting(how) }} }
	for _, test := range []struct {
		file    file
		setting setting
		want    []float64
	}{
		{named("a.csv", "audio,label\na,3\nb,0\n"), fields("label"), []float64{3, 0}},
		{named("a.csv", ",audio,sample_rate\n0,a,16000\n"), fields("sample_rate"), []float64{16000}},
		{named("a.csv", "audio,hop_length\na,256\n"), fields("hop_length"), []float64{256}},
		{named("a.jsonl", `{"start_seconds":3}`), fields("start_seconds"), []float64{3}},
		{named("a.jsonl", `["a.wav", 3]`+"\n"+`["b.wav", 0]`), fields("1"), []float64{3, 0}},
		{named("a.jsonl", `{"labels":[4,5]}`+"\n"+`{"labels":[4]}`), fields("labels"), []float64{2, 1}},
		{named("a.jsonl", `{"input_ids":[4,5]}`+"\n"+`{"input_ids":[6,7]}`), fields("input_ids"), []float64{2, 2}},
		{named("a.jsonl", `{"tokens":[4]}`+"\n"+`{"tokens":[6]}`), fields("tokens"), []float64{1, 1}},

		{named("a.json", `{"duration":[3.5,1,2]}`), format("columns"), []float64{3.5, 1, 2}},
		{named("a.json", `{"duration":[3.5,1,2]}`, "duration"), format("jsonl"), []float64{3}},
		{named("a.jsonl", `{"w":[3,1],"h":[5,6]}`+"\n", "w", "h"), format("columns"), []float64{3, 5, 1, 6}},
		{named("a.json", "{\n \"id\": [1, 2],\n \"input_ids\": [[7], [7, 8]]\n}\n"),
			format("columns"), []float64{1, 2}},
		{named("a.json", `{"split":"train","length":[3,1]}`, "length"), format("columns"), []float64{3, 1}},

		{named("a.json", `{"length":{"0":3,"1":1}}`, "length.0"), format("jsonl"), []float64{3}},
		{named("a.csv", "word,length\nTotal,3\na,1\nb,2\n"), setting{"--keep-totals", file.keepingTotals}, []float64{3, 1, 2}},

		{named("a.txt", "352 80\n120 80\n"), format("ids"), []float64{80, 80}},
		{named("a.tsv", "audio\na.wav\t3\n"), format("ids"), []float64{3}},
		{named("utt2spk", "u1 1001\nu2 1002\n"), fields("0"), []float64{1001, 1002}},
		{named("text", "u1 7\nu2 9\n"), fields("0"), []float64{7, 9}},
		{named("dev.seg", "u1 1001 0.0 3.5\nu2 1001 3.5 4.0\n"), format("segments"), []float64{3.5, 0.5}},
		{named("a.txt", "u1 3 480 640\n"), format("ids"), []float64{3, 480, 640}},
		{named("a.txt", "u1 1001 3.5\nu2 1002 2\n"), fields("1"), []float64{3.5, 2}},

		{named("a.txt", "0\n5\n"), format("numbers"), []float64{0, 5}},
		{named("a.txt", "0\n5\n", "0"), format("csv"), []float64{5}},
		{named("a.txt", "0 1\n1 5\n"), format("ids"), []float64{1, 5}},

		{named("a.csv", "word,length\na,1\nb,2\ntotal,3\nc,1\n", "length"),
			setting{"--keep-totals", file.keepingTotals}, []float64{1, 2, 3, 1}},
		{named("a.csv", "word;length\na;1\nb;2\nSumme;3\n", "length"),
			setting{"--keep-totals", file.keepingTotals}, []float64{1, 2, 3}},
		{named("a.csv", "word,length\na,1\nb,2\nc,1\nd,4\n"), fields("length"), []float64{1, 2, 1, 4}},

		{named("a.csv", "text,len\n\"a,1\nb\",2\n"), quotes("enclose"), []float64{2}},
		{named("a.csv", "text,len\n\"a,1\nb\",2\n"), quotes("text"), []float64{1, 2}},
		{named("a.tsv", "text\tlen\n\"a\t1\nb\"\t2\n"), quotes("enclose"), []float64{2}},
		{named("a.tsv", "text\tlen\n\"a\t1\nb\"\t2\n\"c\td\"\t3\n"), quotes("enclose"), []float64{2, 3}},
		{named("a.csv", "len,text\n1,a\n2,\"b"), quotes("text"), []float64{1, 2}},
	} {
		assert.ErrorContains(t, test.file.fault(t), test.setting.flag, test.file.text)
		assert.Equal(t, test.want, test.setting.apply(test.file).flat(t), test.file.text)
	}
}

func TestWhatIsCertainNeedsNoSetting(t *testing.T) {
	for _, f := range []file{
		named("a.csv", "audio,Duration (ms)\na,3\nb,1\n"),
		named("a.csv", ",audio,duration\n0,a,3\n1,b,1\n"),
		named("a.csv", ",Unnamed: 0,speaker_id,n_frames\n0,7,19,3\n1,4,19,1\n"),
		named("a.jsonl", `{"id":7,"numTokens":3}`+"\n"+`{"id":8,"numTokens":1}`),
		named("a.jsonl", `{"token_count":3}`+"\n"+`{"token_count":1}`),
		named("a.jsonl", `{"input":[{"shape":[3]}]}`+"\n"+`{"input":[{"shape":[1]}]}`),
		named("a.jsonl", `{"id":1,"input_ids":[5,6,7]}`+"\n"+`{"id":2,"input_ids":[5]}`),
		named("a.jsonl", `{"id":"a","input_ids":[5,6,7],"n":1}`, "input_ids", "n"),
		named("utt2dur", "1001 3\n1002 1\n"),
		named("a.txt", "0001 3\n0002 1\n"),
		named("segments.txt", "u1 1001 0 3\nu2 1001 3 4\n"),
		named("a.txt", "0,1\n3,9\n1,9\n", "0"),
		named("a.csv", "text,len\n\"a, b\nc\",3\nd,1\n"),
		named("a.csv", "text,len\n\"a,1\nb\",3\n\"c,d\",1\n"),
		named("a.csv", "text|len\n\"a|3\nb\"|1\n"),
	} {
		assert.Equal(t, []float64{3, 1}, f.flat(t), f.text)
	}
	farAway := strings.Repeat("x\t1\n", bufferSize)
	assert.Len(t, named("a.tsv", "text\tlen\n\"a\t1\nb\"\t2\n"+farAway+"\"c\t3\n").flat(t), 3+bufferSize)
}

func TestFaultsInColumnsNameTheItem(t *testing.T) {
	for want, f := range map[string]file{
		`:2: field "len": the value is missing`:      named("a", `{"len":[1,null]}`),
		`:3: field "len": -1 is negative`:            named("a", `{"len":[1,2,-1]}`),
		`:2: field "h": the value is missing, since`: named("a", `{"w":[1,2],"h":[1]}`, "w", "h"),
		`:2: the file is not one JSON object`:        named("a", "{\"len\":[1]}\n{\"len\":[1]}"),
		`:1: the name of the field "label" does not`: named("a", `{"label":[1,2]}`),
	} {
		assert.ErrorContains(t, f.as("columns").fault(t), want)
	}
}
