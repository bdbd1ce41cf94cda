package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var (
	durations = [][]float64{{3.52}, {12}, {0.5}}
	shapes    = [][]float64{{352, 80}, {1200, 80}, {50, 40}}
	frames    = [][]float64{{352}, {1200}, {50}}
)

// readable has each format, and the ways of saving that belong to one format.
var readable = []struct {
	about string
	file  file
	want  [][]float64
}{
	{"NeMo", named("a.json", `{"text": "café", "duration": 3.52}`+"\n"+`{"duration": 12, "text": "\"}"}`+"\n"+`{"duration": 5e-1}`+"\n"), durations},
	{"PaddleSpeech", named("a.jsonl", `{"input":[{"shape":[3.52,80]}]}`+"\n"+`{"input":[{"shape":[12,80]},{"shape":[1]}]}`+"\n"+`{"input":[{"shape":[0.5,80]}]}`+"\n", "input.0.shape.0"), durations},
	{"lines of arrays", named("a.jsonl", "[352, 80]\n[1200, 80]\n[50, 40]\n"), shapes},
	{"lines of arrays with an id", named("a", `["a", 3.52]`+"\n"+`["b", 12]`+"\n"+`["c", 0.5]`+"\n", "1"), durations},
	{"lines of numbers", named("a.jsonl", "3.52\n12\n0.5\n").as("jsonl"), durations},
	{"JSON with blank lines", named("a.jsonl", "\n{\"dur\":3.52}\n\n{\"dur\":12}\n \n{\"dur\":0.5}\n"), durations},
	{"JSON with quoted numbers", named("a.jsonl", "{\"dur\":\"3.52\"}\n{\"dur\":\" 12 \"}\n{\"dur\":0.5}\n"), durations},
	{"JSON keys in any case", named("a.jsonl", "{\" D \":3.52}\n{\"D\":9,\"d\":12}\n{\"\\u0064\":0.5}\n", "d"), durations},
	{"an exact key beside the earlier spelling", named("a.jsonl", "{\"D\":3.52}\n{\"D\":9,\"d\":12}\n{\"D\":0.5}\n", "d"), durations},
	{"Python's NaN in another field", named("a.jsonl", "{\"d\":3.52,\"x\":NaN}\n{\"d\":12,\"x\":-Infinity}\n{\"d\":0.5}\n", "d"), durations},
	{"an array of objects", named("a.json", "[\n  {\"w\": 352,\n   \"h\": 80},\n  {\"h\": 80, \"w\": 1200},\n  {\"w\": 50, \"h\": 40}\n]\n", "w", "h"), shapes},
	{"an array of arrays", named("a.json", "[[352,80],[1200,80],[50,40]]\n"), shapes},
	{"an array of numbers", named("a.json", "[3.52, 12, 0.5]\n"), durations},
	{"an array, by format", named("a.jsonl", "[3.52, 12, 0.5]\n").as("json"), durations},

	{"CSV", named("a.csv", "name,height,width\ncafé,80,352\nb,80,1200\nc,40,50\n", "width", "height"), shapes},
	{"CSV with no choice", named("a.txt", "name,duration\na,3.52\nb,12\nc,0.5\n"), durations},
	{"CSV with quoted text", named("a.csv", "text,d\n\"a, \"\"b\"\"\nc,1\",3.52\n5\" disk,12\n\"\",0.5\n", "d"), durations},
	{"CSV with quoted numbers", named("a.csv", "\"id\",\"dur\"\n\"a\",\"3.52\"\n\"b\", \"12\"\n\"c\",'0.5'\n"), durations},
	{"CSV with blank rows", named("a.csv", "\nid,dur\n\na,3.52\n,\nb,12\n \nc,0.5\n,\n"), durations},
	{"CSV with a title", named("a.csv", "Train set, 2024\n\nid,x,d\na,,3.52\nb,,12\nc,,0.5\n", "d"), durations},
	{"CSV with a padded title", named("a.csv", "Train set,\n,\nid,dur\na,3.52\nb,12\nc,0.5\n"), durations},
	{"CSV with loose names", named("a.csv", "id, Größe \na, 3.52\nb, 12\nc, 0.5\n", "größe"), durations},
	{"CSV with an exact name", named("a.csv", "D,d\n1,3.52\n1,12\n1,0.5\n", "d"), durations},
	{"CSV with empty columns", named("a.csv", "id,dur,,\na,3.52,,\nb,12\nc,0.5,,,\n"), durations},
	{"pandas' unnamed index", named("a.csv", ",dur\na,3.52\nb,12\nc,0.5\n"), durations},
	{"pandas' numbered columns", named("a.csv", ",0,1\n0,352,80\n1,1200,80\n2,50,40\n", "0", "1"), shapes},
	{"semicolons with decimal commas", named("a.csv", "sep=;\nid;dur\na,b;3,52\nb;12\nc;0,5\n"), durations},
	{"quoted decimal commas", named("a.csv", "id,dur\na,\"3,52\"\nb,12\nc,\"0,5\"\n"), durations},
	{"a sample that is called total", named("a.csv", "word,dur\na,3.52\ntotal,12\nsum,0.5\n"), durations},
	{"a sample that is called mean", named("a.csv", "word,dur\na,1\nb,3\nmean,2\nc,1\n"), [][]float64{{1}, {3}, {2}, {1}}},
	{"three decimals", named("a.csv", "id;dur\na;3.520\nb;12.000\nc;0.500\n"), durations},
	{"TSV with stray quotes", named("a.tsv", "text\tdur\n\"café\t3.52\n\"b\" c\t12\nc\"\t0.5\n"), durations},
	{"TSV with a line break in its last cell", named("a.tsv", "dur\ttext\n3.52\t\"a\n\nb\"\n12\t\"b\n0.5\tc\n"), durations},
	{"TSV with tabs in a quoted cell", named("a.tsv", "dur\ttext\n3.52\t\"a\tb\"\n12\t\"a\tb\tc\ndur\"\n0.5\tc\n"), durations},
	{"TSV with tabs and a line break before the size", named("a.tsv", "text\tdur\n\"a\tb\nc\"\t3.52\nb\t12\nc\t0.5\n"), durations},
	{"TSV with a quotation across cells", named("a.tsv", "a\tb\tdur\n\"x\ty\"\t3.52\nx\t\"y\t12\nx\ty\t0.5\n"), durations},
	{"CSV with a quote that nothing closes", named("a.csv", "text,dur\n\"a,3.52\nb,12\nc,0.5\n"), durations},
	{"CSV whose later row shows that quotes are text", named("a.csv", "text,dur\n\"a,3.52\nb\",12\n\"c,0.5\n"), durations},
	{"pipes with a quotation across rows", named("a.csv", "id|text|dur\na|\"x|3.52\nb|y|12\nc|z\"|0.5\n"), durations},
	{"pipes with a quoted pipe", named("a.csv", "id|text|dur\na|\"x|y\"|3.52\nb|\"y\nz\"|12\nc|z|0.5\n"), durations},
	{"a quoted comma beside empty columns", named("a.csv", "text,dur,,\n\"a,b\",3.52,,\nb,12,,\nc,0.5,,\n"), durations},
	{"pandas' numbered column", named("a.csv", "0\n3.52\n12\n0.5\n", "0"), durations},
	{"pandas' numbered columns with tabs", named("a.tsv", "0\t1\n352\t80\n1200\t80\n50\t40\n", "0", "1"), shapes},
	{"pandas' numbered column beside its index", named("a.tsv", "\t0\n0\t3.52\n1\t12\n2\t0.5\n", "0"), durations},
	{"a first size of 0, by format", named("a.csv", "0\n300\n").as("numbers"), [][]float64{{0}, {300}}},
	{"a total that is not last", named("a.csv", "word,dur\na,1\nb,2\ntotal,3\nc,1\n").keepingTotals(), [][]float64{{1}, {2}, {3}, {1}}},
	{"an id that is asked for", named("a.csv", "id\n352\n1200\n50\n", "id"), frames},
	{"TSV with a title", named("a.tsv", "Train set\nid\tdur\na\t3.52\nb\t12\nc\t0.5\n"), durations},
	{"a header by the name", named("a.csv", "duration\n3.52\n12\n0.5\n"), durations},
	{"a header by the fields", named("a.txt", "duration\n3.52\n12\n0.5\n", "duration"), durations},

	{"utt2dur", named("utt2dur", "café 3.52\nutt2  12\n\nutt3\t0.5\n"), durations},
	{"utt2dur with numeric ids", named("utt2dur", "1 3.52\n2 12\n3 0.5\n"), durations},
	{"ESPnet", named("speech_shape", "utt1 352,80\nutt2 1200,80\nutt3 50,40\n"), shapes},
	{"ESPnet, by position", named("speech_shape", "utt1 352,80\nutt2 1200,80\nutt3 50,40\n", "0"), frames},
	{"wav2vec", named("a.tsv", "/data/train-100\nmy café.flac\t352\nb.flac\t1200\nc.flac\t50\n"), frames},
	{"wav2vec with a relative folder", named("a.tsv", "audio 2\na1.flac\t352\na2.flac\t1200\na3.flac\t50\n").as("ids"), frames},
	{"wav2vec from a spreadsheet", named("a.tsv", "/data\t\na.flac\t352\nb.flac\t1200\nc.flac\t50\n"), frames},
	{"a first id with a space after it", named("a.tsv", "utt1 3.52\nutt2\t12\nutt3\t0.5\n"), durations},
	{"bare numbers", named("a.txt", "3.52\n 12 \n\"0.5\"\n"), durations},
	{"bare numbers named as a table", named("a.csv", "3.52\n12\n0.5\n"), durations},
}

func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	encoded := func(e encoding.Encoding) func(string) string {
		return func(text string) string {
			text, err := e.NewEncoder().String(text)
			require.NoError(t, err)
			return text
		}
	}
	utf16 := encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))
	for way, save := range map[string]func(string) string{
		"clean":               func(s string) string { return s },
		"byte-order mark":     func(s string) string { return "\uFEFF" + s },
		"UTF-16":              utf16,
		"big-endian UTF-16":   encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Latin-1":             encoded(charmap.ISO8859_1),
		"CRLF":                func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":                  func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"no last line break":  func(s string) string { return strings.TrimSuffix(s, "\n") },
		"blank lines at last": func(s string) string { return s + "\n \n" },
		"Ctrl-Z":              func(s string) string { return s + "\x1A" },
		"gzip":                gzipped,
		"gzip in two parts":   func(s string) string { return gzipped(s[:5]) + gzipped(s[5:]) },
		"gzipped UTF-16":      func(s string) string { return gzipped(utf16(s)) },
	} {
		for _, test := range readable {
			f := test.file
			if f.text = save(f.text); way == "gzip" {
				f.name = strings.ToUpper(f.name + ".gz")
			}
			got, err := f.read(t)
			if assert.NoError(t, err, "%s, %s", test.about, way) {
				assert.Equal(t, test.want, got, "%s, %s", test.about, way)
			}
		}
	}
}
