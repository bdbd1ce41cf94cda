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
	"github.com/regimen/regimen/internal/workspace/plainschema"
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

func TestARelativeReferenceStaysLocalUnderAnIDOnTheWeb(t *testing.T) {
	schema := compile(t, filesOf(
		"schemas/s.json", `{"$id": "https://a.test/v1/job", "properties": {"a": {"$ref": "../parts.json"}}}`,
		"parts.json", `{"type": "integer"}`,
	), "schemas/s.json")
	assert.Equal(t, "1 wrong-type: a must be an integer, but is true", show(check(t, schema, "a = true")))
}

func TestATupleOfPydantic1NeedsNoDraft(t *testing.T) {
	schema := compile(t, filesOf("s.json", `{"properties": {"a": {"items": [{}, {"type": "integer"}]}}}`), "s.json")
	assert.Equal(t, "1 wrong-type: a.1 must be an integer, but is true", show(check(t, schema, "a = [true, true]")))
}

func TestMistakesInASchema(t *testing.T) {
	for _, c := range []struct{ text, file, want string }{
		{"", "s.json", "1 syntax: the schema is not JSON"},
		{"{\n\"a\": 1,\n}", "s.json", "3 syntax: the schema is not JSON"},
		{"[]", "s.json", "1 bad-declaration: the schema is not valid"},
		{"{\"default\": Infinity,\n\"anyOf\": [{},\n{\"minimum\": \"1\"}]}", "s.json", "3 bad-declaration: the schema is not valid at \"#/anyOf/1/minimum\""},
		{"{\n\"pattern\": \"(\"}", "s.json", "2 bad-declaration: the schema is not valid at \"#/pattern\""},
		{"{\n\"$ref\": \"#/$defs/A\"}", "s.json", `2 dangling-reference: the schema refers to "#/$defs/A", which does not exist`},
		{"{\n\"$schema\": \"urn:own\"}", "s.json", `2 bad-reference: the schema refers to "urn:own", which is not a local`},
		{"{\n\"$dynamicRef\": \"#a\"}", "s.json", `2 dangling-reference: the schema refers to "#a", which does not exist`},
		{"{\n\"$ref\": \"#a\"}", "s.json", `2 dangling-reference: the schema refers to "#a", which does not exist`},
		{`{"$id": "https://a.test/s", "$ref": "b"}`, "s.json", `the schema refers to "b", which is not a local file`},
		{`{"type": "int"}`, "s.json", `at "#/type": value must be one of 'array', 'boolean', 'integer'`},
		{`{"multipleOf": 0}`, "s.json", `at "#/multipleOf": exclusiveMinimum: got 0, want 0`},
		{`{"multipleOf": 1e9999999}`, "s.json", `1 bad-declaration: the schema is not valid at "#/multipleOf"`},
		{`{"definitions": {"a": {"exclusiveMinimum": true}}}`, "s.json", `(a schema with no "$schema" is read as draft 2020-12)`},
		{"{\"patternProperties\": {\n\"(?!a)\": {}}}", "s.json", "2 bad-declaration: the schema is not valid"},
		{`{"$defs": {"a": {"$anchor": "x"}, "b": {"$anchor": "x"}}}`, "s.json", "duplicate anchor"},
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
