package manifest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	bufferSize  = 256 << 10
	recordLimit = 64 << 20
)

// stretchable has a file of each format whose sizes are durations. Its first record grows at the @, by spaces.
var stretchable = []struct{ name, head, first, rest string }{
	{"a.jsonl", "", "{\"t\":\"@\",\"dur\":3.52}\r\n", "{\"t\":\"\\u00e9\\\"\",\"x\":null,\"dur\":1.2e1}\r\n{\"dur\":0.5}"},
	{"a.jsonl", "", "[@3.52]\n", "[12]\n[0.5]\n"},
	{"a.json", "[", "{\"t\":\"@\",\"dur\":3.52} , ", "{\"dur\":12},\n{\"dur\":0.5} ]"},
	{"a.json", "[", "3.52,@", "1.2e1,0.5]"},
	{"a.csv", "t,dur\r\n", "a@,3.52\r\n", "\"b\r\n\"\"c\",12\r\nc,0.5\r\n"},
	{"a.tsv", "dur\tt\n", "3.52\ta@\n", "12\t\"b\nc\"\n0.5\t\"c\n"},
	{"a.tsv", "/data\n", "a@.wav\t3.52\n", "b.wav\t12\nc.wav\t0.5\n"},
	{"utt2dur", "", "a@ 3.52\r\n", "utt2 12\r\nutt3 0.5"},
	{"a.txt", "", "3.52@\r\n", "1.2e1\r\n0.5"},
}

func TestTheBufferCanEndAnywhereInARecord(t *testing.T) {
	const earlier = 60 // More records than the format is told from, so that the buffer has not grown.
	for _, test := range stretchable {
		head := test.head + strings.Repeat(strings.Replace(test.first, "@", "", 1), earlier)
		for back := range len(test.first + test.rest) {
			stretched := strings.Replace(test.first, "@", strings.Repeat(" ", bufferSize-len(head)-back), 1)
			got, err := named(test.name, head+stretched+test.rest).read(t)
			require.NoError(t, err, "%q, %d back", test, back)
			require.Equal(t, durations, got[earlier:], "%q, %d back", test, back)
		}
	}
}

func TestTheFirstRecordCanBeLongerThanTheBuffer(t *testing.T) {
	for _, test := range stretchable {
		got, err := named(test.name, test.head+strings.Replace(test.first, "@", strings.Repeat(" ", 2*bufferSize), 1)+test.rest).read(t)
		require.NoError(t, err, test)
		assert.Equal(t, durations, got, test)
	}
}

func TestALongFirstRowHidesNoChoice(t *testing.T) {
	f := named("a.csv", "rate,text,dur\n1,"+strings.Repeat("x", 2*bufferSize)+",3.52\n")
	assert.Contains(t, f.fault(t).Cause, `the numeric fields found are "rate" and "dur"`)
}

func TestLinesAreCountedAcrossBuffers(t *testing.T) {
	padding := strings.Repeat(" ", 100)
	for _, f := range []file{
		named("a.jsonl", strings.Repeat(`{"dur":1}`+padding+"\n", 6000)+`{"dur":-1}`),
		named("a.csv", "id,dur\n"+strings.Repeat("a,1"+padding+"\r\n", 5999)+"a,-1"),
		named("a.txt", strings.Repeat("1"+padding+"\r", 6000)+"-1"),
	} {
		assert.Equal(t, 6001, f.fault(t).Line, f.name)
	}
}

func TestLimitOfARecord(t *testing.T) {
	if testing.Short() {
		t.Skip("reads records of 64 MiB")
	}
	for _, test := range []struct{ name, before, record, after string }{
		{"a.jsonl", "{\"dur\":3.52}\n", `{"t":"@","dur":12}`, "\n{\"dur\":0.5}\n"},
		{"a.json", "[{\"dur\":3.52},\n", `{"t":"@","dur":12}`, ",{\"dur\":0.5}]"},
		{"a.csv", "t,dur\r\na,3.52\r\n", `@,12`, "\r\nc,0.5\r\n"},
		{"utt2dur", "a 3.52\nb 12\n", `@ 0.5`, ""},
	} {
		ofLength := func(length int) file {
			return named(test.name, test.before+strings.Replace(test.record, "@", strings.Repeat("x", length-len(test.record)+1), 1)+test.after)
		}
		got, err := ofLength(recordLimit).read(t)
		require.NoError(t, err, test.name)
		assert.Equal(t, durations, got, test.name)

		fault := ofLength(recordLimit + 1).fault(t)
		assert.Contains(t, fault.Cause, "longer than the limit of 64 MiB", test.name)
		assert.Equal(t, 1+strings.Count(test.before, "\n"), fault.Line, test.name)
	}
}
