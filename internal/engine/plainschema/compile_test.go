package plainschema_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/engine/plainschema"
)

func TestARemoteReferenceIsNeverFetched(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write([]byte("{}"))
	}))
	defer server.Close()
	for _, form := range []string{`{"$ref": "%s/a.json"}`, `{"items": {"$ref": "%s/a.json"}}`} {
		schema, problems := plainschema.Compile(filesOf("s.json", fmt.Sprintf(form, server.URL), "a.json", "{}"), "s.json")
		assert.Nil(t, schema)
		assert.Contains(t, show(problems), `bad-reference: the schema refers to "`+server.URL+`/a.json", which is not a local file`)
	}
	assert.Zero(t, requests.Load())
}

func TestAReferenceToALocalFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "50% #1")
	require.NoError(t, os.CopyFS(dir, filesOf(
		"schemas/s.json", `{"properties": {"a": {"$ref": "../parts.json#/$defs/a b"}}}`,
		"parts.json", `{"$defs": {"a b": {"type": "integer"}}}`,
	).FS))
	want := "1 wrong-type: a must be an integer, but is true"
	onDisk := compile(t, compose.Files{}, filepath.Join(dir, "schemas", "s.json"))
	assert.Equal(t, want, show(check(t, onDisk, "a = true")))
	inFS := compile(t, compose.Files{FS: os.DirFS(dir)}, "schemas/s.json")
	assert.Equal(t, want, show(check(t, inFS, "a = true")))
}

func TestMistakesInASchema(t *testing.T) {
	for _, c := range []struct{ text, file, want string }{
		{"", "s.json", "1 syntax: the schema is not JSON"},
		{"{\n\"a\": 1,\n}", "s.json", "3 syntax: the schema is not JSON"},
		{"[]", "s.json", "1 bad-declaration: the schema is not valid"},
		{"{\"default\": Infinity,\n\"anyOf\": [{},\n{\"minimum\": \"1\"}]}", "s.json", "3 bad-declaration: the schema is not valid at \"#/anyOf/1/minimum\""},
		{"{\n\"pattern\": \"(\"}", "s.json", "2 bad-declaration: the schema is not valid at \"#/pattern\""},
		{"{\n\"$ref\": \"#/$defs/A\"}", "s.json", `2 dangling-reference: the schema refers to "#/$defs/A", which does not exist`},
		{`{"$schema": "urn:own"}`, "s.json", `the dialect "urn:own", which regimen does not support`},
		{`{"$dynamicRef": "#a"}`, "s.json", `"$dynamicRef", which regimen does not support`},
		{`{"$ref": "#a"}`, "s.json", "an anchor, which regimen does not support"},
		{`{"items": {"$id": "a", "$ref": "#"}}`, "s.json", `inner "$id", which regimen does not support`},
		{`{"type": "int"}`, "s.json", "it must name types of JSON Schema"},
		{`{"multipleOf": 0}`, "s.json", "it must be greater than 0"},
		{`{"$ref": "absent.json"}`, "absent.json", "1 unreadable: cannot read the schema"},
		{`{"$ref": "bad.json"}`, "bad.json", "2 bad-declaration: the schema is not valid at \"#/required\""},
	} {
		schema, problems := plainschema.Compile(filesOf("s.json", c.text, "bad.json", "{\n\"required\": 1}"), "s.json")
		assert.Nil(t, schema)
		require.Len(t, problems, 1, c.text)
		assert.Equal(t, c.file, problems[0].Source.Name)
		assert.Contains(t, show(problems), c.want)
	}
}
