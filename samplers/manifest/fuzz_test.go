package manifest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/samplers/manifest"
)

func FuzzAnyFile(f *testing.F) {
	for _, test := range readable {
		f.Add(test.file.text, uint8(len(test.about)), strings.Join(test.file.fields, ","))
	}
	for _, test := range unreadable {
		f.Add(test.file.text, uint8(len(test.want)), strings.Join(test.file.fields, ","))
	}
	f.Add(gzipped("1\n2\n"), uint8(0), "")
	names := []string{"a", "a.csv", "a.tsv", "a.jsonl"}
	formats := []string{"", "", "", "", "jsonl", "json", "csv", "tsv", "ids", "numbers"}
	f.Fuzz(func(t *testing.T, text string, choice uint8, fields string) {
		given := named(names[choice%4], text, strings.FieldsFunc(fields, func(r rune) bool { return r == ',' })...).as(formats[choice/4%10])
		if _, err := manifest.V1.New(given.params()); err != nil {
			t.Skip(err)
		}
		_, err := given.read(t)
		if fault, ok := errors.AsType[*manifest.Error](err); ok {
			require.Positive(t, fault.Line)
		} else if err != nil {
			require.ErrorContains(t, err, "no samples", "every other fault has a place")
		}
	})
}

// An array is refused if encoding/json refuses it, and else gives the sizes that encoding/json finds.
func FuzzJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`[{"d":1}]`, `[{"d":1.5e2,"t":"a long text, \"quoted\" \u00e9\\"},{"x":{"d":[true,null,-0.1]},"\u0064":0}]`,
		`[{"d":01}]`, `[{"d":1,}]`, `[{"d":1.}]`, "[{\"d\":1,\"t\":\"\t\"}]", `[{"d":1,"t":"\x"}]`, `[{"d":1}{"d":1}]`, `[{"d":123456789.012345}] `,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// We also take a byte-order mark, NaN, Infinity and Ctrl-Z, and nest less deep.
		if !strings.HasPrefix(text, "[") || strings.ContainsAny(text, "NI\x1A") || strings.Count(text, "[")+strings.Count(text, "{") > 999 {
			t.Skip()
		}
		got, err := named("a.json", text, "d").as("json").read(t)
		if !json.Valid([]byte(text)) {
			require.Error(t, err)
			return
		}
		if want := plainSizes(text); want != nil {
			require.NoError(t, err)
			require.Equal(t, want, got)
		} else if err != nil {
			require.NotContains(t, err.Error(), ": bad JSON")
		}
	})
}

// plainSizes returns the field d of each record, or nil unless each has it once, as a valid size.
func plainSizes(text string) (sizes [][]float64) {
	var records []json.RawMessage
	_ = json.Unmarshal([]byte(text), &records) // It is a valid array.
	for _, record := range records {
		var found []float64
		decoder := json.NewDecoder(bytes.NewReader(record))
		if start, _ := decoder.Token(); start != json.Delim('{') {
			return nil
		}
		for decoder.More() {
			var value json.RawMessage
			key, _ := decoder.Token()
			if _ = decoder.Decode(&value); key == "d" {
				size, err := strconv.ParseFloat(string(value), 64)
				if err != nil || size < 0 {
					return nil
				}
				found = append(found, size)
			}
		}
		if sizes = append(sizes, found); len(found) != 1 {
			return nil
		}
	}
	return sizes
}
