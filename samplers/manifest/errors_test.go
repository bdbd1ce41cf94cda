package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestABadSizeNamesFileLineAndField(t *testing.T) {
	// X is the size of the second sample.
	for _, test := range []struct {
		file  file
		line  int
		field string
	}{
		{named("a.jsonl", "{\"dur\":1}\n\n{\"dur\":\"X\"}\n"), 3, "dur"},
		{named("a.json", "[{\"a\":{\"dur\":1}},\n{\"id\":\"b\",\n\"a\":{\n\"dur\":\"X\"}}]"), 4, "a.dur"},
		{named("a.jsonl", "[1,2]\n[1,\"X\"]\n"), 2, "1"},
		{named("a.csv", "Title\ntext,w,h\n\"a\nb\",1,2\n\nc,1,X\n", "w", "h"), 6, "h"},
		{named("a.tsv", "id\tdur\r\na\t1\r\nb\tX\r\n"), 3, "dur"},
		{named("utt2dur", "a 1\nb X\nc 1\n"), 2, "0"},
		{named("shape", "a 1,2\nb 1,X\nc 1,2\n"), 2, "1"},
		{named("a.tsv", "/data\na.wav\t1\nb.wav\tX\n"), 3, "0"},
		{named("a.txt", "1\nX\n1\n"), 2, ""},
	} {
		for size, cause := range map[string]string{
			"-1": "negative", "NaN": "not finite", "inf": "not finite", "1e999": "not finite",
			"3s": "not a number", "0x10": "not a number", "1_000": "not a number", "": "missing|blank",
		} {
			f := test.file
			f.text = strings.Replace(f.text, "X", size, 1)
			fault := f.fault(t)
			assert.Equal(t, []any{f.name, test.line, test.field}, []any{fault.File, fault.Line, fault.Field}, f.text)
			assert.Regexp(t, cause, fault.Cause, f.text)
		}
	}
}

var unreadable = []struct {
	file file
	want string // after the file's name
}{
	// A choice to make.
	{named("a.jsonl", `{"id":"a","w":1,"size":{"h":2}}`), `:1: say which fields hold the sizes; the numeric fields found are "w" and "size.h"`},
	{named("a.jsonl", "{\"w\":null,\"h\":2}\n{\"w\":1,\"h\":2}\n"), `:1: say which fields`},
	{named("a.csv", "w,h\n,2\n1,2\n"), `:1: say which fields hold the sizes; the numeric fields found are "w" and "h"`},
	{named("a.csv", "w,h\n1,2\n", "d"), `:1: field "d": it is missing; the numeric fields found are "w" and "h"`},
	{named("a.jsonl", "{\"d\":1}\n{\"w\":1}\n", "d"), `:2: field "d": it is missing`},
	{named("a.csv", "D, d\n1,2\n", "d"), `:1: field "d": it is ambiguous`},
	{named("a.jsonl", "{\"dur\":1}\n{\"dur\":1,\"dur\":2}\n"), `:2: field "dur": it is ambiguous`},
	{named("shape", "a 1,2\n", "2"), `:1: field "2": the file has no header`},
	{named("a.txt", "1\n2\n", "d"), `:1: field "d": the file has one number a line`},

	// An id or an index is no size.
	{named("a.csv", "speakerID,text\n7,a\n3,b\n"), `:1: the field "speakerID" looks like an id`},
	{named("a.csv", ",text\n7,a\n3,b\n"), `:1: the field "" looks like an id`},
	{named("a.csv", "Unnamed: 0,text\n7,a\n3,b\n"), `:1: the field "Unnamed: 0" looks like an id`},
	{named("a.csv", "n,text\n0,a\n1,b\n2,c\n"), `:1: the name of the field "n" does not say`},
	{named("a.json", `[{"meta":{"row_idx":4}}]`), `:1: the field "meta.row_idx" looks like an id`},
	{named("a.jsonl", "[0,35]\n[1,12]\n[2,7]\n"), `:1: the field "0" looks like an id`},

	// pandas' numbered header is no sample.
	{named("a.csv", "\"0\"\n5\n7\n"), `:1: "\"0\"" is either the header that pandas writes`},
	{named("a.tsv", "0\t1\n352\t80\n"), `:1: "0\t1" is either the header`},
	{named("a.txt", "0\t1\t2\na\t352\t80\n"), `:1: "0\t1\t2" is either the header`},
	{named("a.txt", "0 1\na 352\n"), `:1: "0 1" is either the header`},

	// A first record must not pass for a header, a title or a folder.
	{named("a.txt", "oops\n1\n2\n"), `:1: "oops" is not a number`},
	{named("a.txt", "oops\n1\n"), `:1: "oops" is not a number`},
	{named("a.csv", "about 352\n1\n2\n"), `:1: this is either a header, or a sample`},
	{named("a.csv", "n/a\n1\n2\n"), `:1: this is either a header, or a sample`},
	{named("a.csv", "utt0,oops\nutt1,1\n"), `:1: this is either a header, or a sample`},
	{named("a.csv", "cat.wav,oops\ndog.wav,1\n"), `:1: this is either a header, or a sample`},
	{named("a.csv", "alice,3s\nbob,1\n"), `:1: this is either a header, or a sample`},
	{named("a.csv", "id,dur\na,oops\nb,1\n"), `:2: field "dur": "oops" is not a number`},
	{named("a.csv", ",dur\na,oops\nb,1\n"), `:2: field "dur": "oops" is not a number`},
	{named("a.csv", "1,3.5\n2,4.5\n", "1"), `:1: the file has no header`},
	{named("a.csv", "a,3.5\nb,4.5\n"), `:1: the file has no header`},
	{named("utt2dur", "utt0 oops\nutt1 1\nutt2 1\n"), `:1: field "0": "oops" is not a number`},
	{named("utt2dur", "utt0\nutt1 1\nutt2 1\n"), `:1: field "0": the value is missing`},
	{named("a.tsv", "utt0\t\nutt1\t1\nutt2\t1\n"), `:1: field "0": the value is missing`},
	{named("a.tsv", "pets/cat.wav\npets/dog.wav\t1\n"), `:1: field "0": the value is missing`},

	// Nor may a later one go missing, or be made up.
	{named("a.txt", "\n1\n"), `:1: the line is blank`},
	{named("a.csv", "dur\n1\n\n2\n"), `:3: field "dur": the line is blank`},
	{named("a.jsonl", "1\n\n2\n").as("jsonl"), `:2: the line is blank`},
	{named("a.jsonl", "\n1\n2\n").as("jsonl"), `:1: the line is blank`},
	{named("a.csv", "id,dur\na,1\nid,dur\nb,2\n"), `:3: field "dur": "dur" is not a number`},
	{named("a.csv", "id,dur\na,1\nb,2\nTotal,3\n"), `:4: field "dur": the row looks like a total`},
	{named("a.csv", "dur,id\n1,a\n2,b\n3,Grand total:\n"), `:4: field "dur": the row looks like a total`},
	{named("a.csv", "id,dur\na,1\nb,2\n,3\n"), `:4: field "dur": the row looks like a total`},
	{named("a.csv", "id,dur\na,1\nb,2\nAverage,1.5\n"), `:4: field "dur": the row looks like a total`},
	{named("a.csv", "id,w,h\na,1,5\nb,2,5\nTotal,3,10\n", "h", "w"), `:4: field "h": the row looks like a total`},
	{named("a.csv", "id,dur\na,1\nb,2\nTotal,3\nAverage,1.5\n"), `:4: field "dur": the row looks like a total`},
	{named("a.csv", "id,dur\na,1\nb,2\nSubtotal,3\nc,1\n"), `:4: field "dur": the row looks like a total`},
	{named("utt2dur", "a 1\nb 2\ntotal 3\n"), `:3: field "0": the row looks like a total`},
	{named("a.jsonl", "{\"dur\":1} {\"dur\":2}\n"), `:1: bad JSON: expected the end of the line`},
	{named("a.json", "[1]\n[2]\n").as("json"), `:2: bad JSON: there is more after the end`},
	{named("a.json", "[1,\n2,\n]"), `:3: bad JSON: expected a value`},
	{named("a.jsonl", "[1,2]\n[1,2,3]\n"), `:2: the record has more than the 2 sizes`},
	{named("a.jsonl", "[1,2]\n{\"0\":1,\"1\":2}\n[1]\n"), `:3: field "1": it is missing`},

	// Marks that may separate thousands.
	{named("a.txt", "640\n1,024\n"), `:2: "1,024" is ambiguous`},
	{named("a.csv", "id,width\na,640\nb,\"1,024\"\n"), `:3: field "width": "1,024" is ambiguous`},
	{named("a.csv", "id,width\na,640\nb,1,024\n"), `:3: field "width": the row has 3 cells and the header 2`},
	{named("a.csv", "id,width\na,1\nb,\"1,024.5\"\n"), `:3: field "width": "1,024.5" is ambiguous`},
	{named("a.csv", "id;width\na;640\nb;1.024\n"), `:3: field "width": "1.024" is ambiguous`},
	{named("a.csv", "id;width\na;64\nb;1.024\n"), `:3: field "width": "1.024" is ambiguous`},
	{named("a.csv", "id;width\na;3,5\nb;1.024\n"), `:3: field "width": "1.024" is ambiguous`},
	{named("a.csv", "d;w\n3,5;2.048\n4,5;1.024\n", "d", "w"), `:2: field "w": "2.048" is ambiguous`},
	{named("a.jsonl", `{"w":"1,024"}`, "w"), `:1: field "w": "1,024" is ambiguous`},
	{named("a.tsv", "/data\na.wav\t93,680\nb.wav\t12,345\n"), `:2: field "0": "93,680" is ambiguous`},
	{named("a.tsv", "/data\na.wav\t93.680\nb.wav\t12.345\n"), `:2: field "0": "93.680" is ambiguous`},
	{named("utt2dur", "a 3,52\nb 4,25\n"), `:1: the comma is either a decimal mark`},
	{named("a.txt", "a 3,52\nb 4,05\n"), `:2: field "1": "05" is ambiguous`},
	{named("utt2num_frames", "a 640\nb 1,200\n"), `:2: field "1": the line has 2 sizes after its id, but the first has 1`},

	// Files that are cut off, or are no manifest.
	{named("a.jsonl", "{\"dur\":1}\n{\"dur\":2"), `:2: bad JSON: the record is cut off`},
	{named("a.jsonl", "{\"dur\":1,\"t\":\"ab\n{\"dur\":2}\n"), `:1: bad JSON: the record is cut off`},
	{named("a.tsv", "dur\ttext\n1\t\"a\n2\n3\tc\n"), `:3: field "dur": the row has 1 cells`},
	{named("a.tsv", "dur\ttext\n1\t\"x\n1\t\"a\n2\n3\tc\n4\tdur\"\n"), `:4: field "dur": the row has 1 cells`},
	{named("a.json", "[1,\n2"), `:2: the file is cut off`},
	{named("a.csv", "dur,text\n1,a\n2"), `:3: field "dur": the row has 1 cells and the header 2`},
	{named("a.csv", "dur,text\n1,\"a,b\"\n2,\"b\n3,c\n"), `:3: a quoted cell is not closed`},
	{named("a.csv", "dur\x00\n\x001\x00\n\x00"), `:1: the file is not text`},
	{named("a.csv", "PK\x03\x04\x00\x00\x00\x00"), `:1: the file is not text`},
	{named("a.npy", "\x93NUMPY\x01\x00v\x00{'descr': '<i8'"), `:1: the file is not text`},
	{named("a.npy.gz", gzipped("\x93NUMPY\x01\x00v\x00")), `:1: the file is not text`},
	{named("a.arrow", "ARROW1\x00\x00\xFF\xFF\xFF\xFF"), `:1: the file is not text`},
	{named("a.arrow", "\xFF\xFF\xFF\xFF\x78\x00\x00\x00"), `:1: the file is not text`},
	{named("a.xz", "\xFD7zXZ\x00\x00\x04"), `:1: the file is not text`},
	{named("a.bz2", "BZh91AY&SY\x4B\x95\x0B\xBB\x00\x00\x01\x48"), `:1: the file is not text`},
	{named("a.jsonl.gz", "version https://git-lfs.github.com/spec/v1\r\nsize 1\r\n"), `:1: the file is a Git LFS pointer`},
	{named("a.csv", "id,d\n", "d"), `: the dataset has no samples`},
	{named("a.csv", "id,dur\n"), `:1: the file has no samples`},
	{named("a.json", "[]"), `: the dataset has no samples`},
	{named("a.txt", " \n"), `: the dataset has no samples`},
}

func TestWhatCouldBeMisreadIsRefused(t *testing.T) {
	for _, test := range unreadable {
		sizes, err := test.file.read(t)
		assert.ErrorContains(t, err, test.file.name+test.want, "%q gave %v", test.file.text, sizes)
	}
}

func TestAnArrayOrAGzippedFileThatIsCutOffAnywhereIsRefused(t *testing.T) {
	for _, f := range []file{
		named("a.json", `[{"dur": 3.52, "t": "\u00e9", "x": [true, null]}, {"dur": 1e1}]`),
		named("a.jsonl.gz", gzipped(strings.Repeat("{\"dur\": 3.52}\n", 30))),
		named("a.csv.gz", gzipped("Title\nid,dur\n"+strings.Repeat("a,3.52\n", 30))),
		named("a.csv.gz", gzipped(strings.Repeat("A long title\n", 9)+"id,dur\na,3.52\n")),
	} {
		for whole, length := f.text, 2; length < len(whole); length++ {
			f.text = whole[:length]
			assert.Contains(t, f.fault(t).Cause, "cut off", "%s, %d bytes", f.name, length)
		}
	}
}
