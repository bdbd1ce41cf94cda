package plainschema_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/internal/syntax/tomlread"
	"github.com/regimen/regimen/internal/syntax/tree"
	"github.com/regimen/regimen/internal/workspace/plainschema"
)

// filesOf takes names and texts in turn.
func filesOf(namesAndTexts ...string) compose.Files {
	files := fstest.MapFS{}
	for i := 0; i < len(namesAndTexts); i += 2 {
		files[namesAndTexts[i]] = &fstest.MapFile{Data: []byte(namesAndTexts[i+1])}
	}
	return compose.Files{FS: files}
}

func compile(t *testing.T, files compose.Files, name string) *plainschema.Schema {
	t.Helper()
	schema, problems := plainschema.Compile(files, name)
	require.Empty(t, show(problems))
	return schema
}

func check(t *testing.T, schema *plainschema.Schema, text string) diag.List {
	t.Helper()
	root, problem := tomlread.Document(&tree.Source{Name: "job.toml", Text: text})
	require.Nil(t, problem)
	return schema.Check(root)
}

// show gives each problem's line, code, message and hint, with a semicolon between problems.
func show(problems diag.List) (text string) {
	for i, problem := range problems {
		if i > 0 {
			text += "; "
		}
		line, _ := problem.Source.Position(problem.Span.Start)
		text += fmt.Sprintf("%d %s: %s", line, problem.Code, problem.Text())
		if problem.Hint != "" {
			text += " (" + problem.Hint + ")"
		}
	}
	return text
}

func checkAll(t *testing.T, name string, cases [][2]string) {
	t.Helper()
	schema := compile(t, compose.Files{}, name)
	for _, c := range cases {
		assert.Equal(t, c[1], show(check(t, schema, c[0])), c[0])
	}
}

func TestASchemaOfPydantic(t *testing.T) {
	checkAll(t, "testdata/pydantic.json", [][2]string{
		{"", ""},
		{"steps = 1e3\nbatch = 8\nprice = '1.5'\ndata = [{path = 'a'}, {repo = 'a/b'}]\noptimizer.type = 'sgd'", ""},
		{"\nwidht = 8", "2 unknown-parameter: widht is not a known key (did you mean width?)"},
		{"width = 12", "1 bad-value: width must be a multiple of 8, but is 12"},
		{"steps = 0", "1 bad-value: steps must be at least 1, but is 0"},
		{"steps = '10'", `1 wrong-type: steps must be an integer, but is "10" (drop the quotes: 10)`},
		{"compile = 'True'", `1 wrong-type: compile must be a boolean, but is "True" (drop the quotes: true)`},
		{"batch = 'atuo'", `1 bad-value: batch must be an integer or "auto", but is "atuo" (did you mean "auto"?)`},
		{"precision = 16", `1 wrong-type: precision must be "bfloat16" or "float32", but is 16`},
		{"reduce = 'flaot32'", `1 bad-value: reduce must be "bfloat16" or "float32", but is "flaot32" (did you mean "float32"?)`},
		{"tags = ['a', 'a']", `1 bad-value: tags must have no item twice, but repeats "a"`},
		{"tags = 'a'", `1 wrong-type: tags must be an array, but is "a" (for one item write ["a"])`},
		{"width = 8\nrates.encodr = 1\nsteps = 1", "2 unknown-parameter: rates.encodr is not a known key (did you mean encoder?)"},
		{"\n[validation]", "2 missing-parameter: validation.path is missing (path is a string. Where the files are.)"},
		{"[validation]\npaht = 'a'", "2 unknown-parameter: validation.paht is not a known key (did you mean path?)"},
		{"[teacher.teacher]\nsteps = 0", "2 bad-value: teacher.teacher.steps must be at least 1, but is 0"},
	})
}

func TestAUnionIsExplainedByTheMemberThatWasMeant(t *testing.T) {
	checkAll(t, "testdata/pydantic.json", [][2]string{
		{"optimizer = 'adam'", `1 wrong-type: optimizer must be a table, but is "adam"`},
		{"[optimizer]\ntype = 'adma'\nlr = 1", `2 bad-value: optimizer.type must be "adam" or "sgd", but is "adma" (did you mean "adam"?)`},
		{"[optimizer]\nlr = 1", `1 missing-parameter: optimizer.type is missing (type is "adam" or "sgd")`},
		{"[optimizer]\ntype = 'sgd'\nlr = 0\nmomentum = 1", "3 bad-value: optimizer.lr must be greater than 0, but is 0; " +
			"4 bad-value: optimizer.momentum must be less than 1, but is 1"},
		{"[optimizer]\ntype = 'sgd'\nbetas = [0.9, 0.9]", "3 unknown-parameter: optimizer.betas is not a known key (the keys here are lr, momentum and type)"},
		{"[optimizer]\ntype = 'adam'\nbetas = [0.9]", "3 bad-value: optimizer.betas must have exactly 2 items, but is an array of 1 item"},
		{"[optimizer]\ntype = 'adam'\nbetas = [0.9,\ntrue]", "4 wrong-type: optimizer.betas.1 must be a number, but is true"},
		{"[[data]]\npath = 'a'\n[[data]]\nrepo = 'a'", `4 bad-value: data.1.repo must match the pattern "^\\w+/\\w+$", but is "a"`},
		{"[[data]]\nrpeo = 'a/b'", "2 unknown-parameter: data.0.rpeo is not a known key (did you mean repo?)"},
		{"[data]\npath = 'a'", "1 wrong-type: data must be an array, but is a table (for an item of an array write [[data]])"},
	})
}

func TestValuesThatJSONLacks(t *testing.T) {
	checkAll(t, "testdata/pydantic.json", [][2]string{
		{"clip = inf\ndropout = -inf\ntarget = nan\nstart = 2024-01-02 03:04:05\nday = 2024-01-02", ""},
		{"clip = -inf", "1 bad-value: clip must be at least 0, but is -inf"},
		{"dropout = inf", "1 bad-value: dropout must be at most 1, but is inf"},
		{"clip = nan\ndropout = nan", "1 bad-value: clip must be at least 0, but is nan; 2 bad-value: dropout must be at most 1, but is nan"},
		{"steps = inf", "1 wrong-type: steps must be an integer, but is inf"},
		{"steps = nan", "1 wrong-type: steps must be an integer, but is nan"},
		{"steps = 2024-01-02", "1 wrong-type: steps must be an integer, but is 2024-01-02"},
	})
}

func TestASchemaOfDataclasses(t *testing.T) {
	checkAll(t, "testdata/dataclass.json", [][2]string{
		{"clip = inf\nweights.web = 2\nschedule.warmup = 0", ""},
		{"", "1 missing-parameter: schedule is missing (schedule is a table)"},
		{"[shedule]\nwarmup = 1", "1 unknown-parameter: shedule is not a known key (did you mean schedule?)"},
		{"[schedule]\nwarmup = -1\nshape = 'cosin'", "2 bad-value: schedule.warmup must be at least 0, but is -1; " +
			`3 bad-value: schedule.shape must be "cosine" or "linear", but is "cosin" (did you mean "cosine"?)`},
		{"schedule.warmup = 0\nweights.'a/b' = []", `2 wrong-type: weights."a/b" must be a number, but is an array of 0 items`},
	})
}

func TestOtherKeywords(t *testing.T) {
	const draft7 = `"$schema": "http://json-schema.org/draft-07/schema#", `
	for _, c := range []struct{ schema, text, want string }{
		{`"dependentRequired": {"a": ["b"]}`, "a = 1", "1 missing-parameter: b is missing, and a needs it"},
		{`"properties": {"a": false}`, "a = 1", "1 bad-value: a is not allowed by the schema"},
		{`"properties": {"a": {"type": "null"}}`, "a = 1", "1 wrong-type: a must be left out, but is 1"},
		{`"properties": {"a": {"maximum": 9007199254740992}}`, "a = 9007199254740993", "1 bad-value: a must be at most 9007199254740992, but is 9007199254740993"},
		{`"properties": {"a": {"multipleOf": 0.1}}`, "a = 0.3", ""},
		{`"properties": {"a": {"oneOf": [{}, {}]}}`, "a = 1", "1 bad-value: a must fit exactly one of the schema's alternatives, but fits several"},
		{`"properties": {"a": {"contains": {"const": 1}}}`, "a = [2]", `1 bad-value: a must have at least 1 item like the schema's "contains", but has 0`},
		{`"properties": {"a": {"pattern": "^(?!x)"}}`, "a = 'y'", ""},
		{`"properties": {"a": {"$ref": "#/properties/a"}}`, "a = 1", "1 cycle: a cannot be checked, since its schema refers to itself"},
		{`"propertyNames": {"maxLength": 2}`, "abc = 1", "1 bad-value: the key abc must have at most 2 characters, but is \"abc\""},
		{`"allOf": [{"properties": {"rate": {}}}], "unevaluatedProperties": false`, "rtae = 1", "1 unknown-parameter: rtae is not a known key (did you mean rate?)"},
		{`"allOf": [{"properties": {"a": {"minimum": 1}, "b": {}}}], "unevaluatedProperties": false`, "a = 0\nb = 1\nc = 1",
			"1 bad-value: a must be at least 1, but is 0; 3 unknown-parameter: c is not a known key (the keys here are a and b)"},
		{`"$ref": "#/$defs/a", "allOf": [{"$ref": "#/$defs/b"}], "$defs": {"a": {"properties": {"a": {}}},
			"b": {"$ref": "#/$defs/a", "unevaluatedProperties": false}}`, "a = 1", ""},
		{`"if": {"$ref": "#/$defs/a"}, "else": {"$ref": "#/$defs/a"}, "$defs": {"a": {"required": ["b"]}}`, "a = 1",
			"1 missing-parameter: b is missing"},
		{`"propertyNames": {"$ref": "#/$defs/a"}, "$defs": {"a": {"enum": ["rate"]}}`, "rate = 1\nx = 1",
			"2 unknown-parameter: x is not a known key (the keys here are rate)"},
		{`"properties": {"a": {"maximum": Infinity}, "b": {"multipleOf": 0.5}}`, "a = inf\nb = inf",
			"2 bad-value: b must be a multiple of 0.5, but is inf"},
		{`"properties": {"a": {"$ref": "#rate"}}, "$defs": {"b": {"$anchor": "rate", "minimum": 2}}`, "a = 1",
			"1 bad-value: a must be at least 2, but is 1"},
		{`"properties": {"a": {"$dynamicRef": "#top"}}, "$dynamicAnchor": "top", "maximum": 0`, "a.a = 1",
			"1 bad-value: a.a must be at most 0, but is 1"},
		{`"properties": {"a": {"$id": "inner", "$ref": "#/$defs/b", "$defs": {"b": {"minimum": 2}}}}`, "a = 1",
			"1 bad-value: a must be at least 2, but is 1"},
		{`"$schema": "http://json-schema.org/draft-04/schema#", "properties": {"a": {"minimum": 1, "exclusiveMinimum": true}}`,
			"a = 1", "1 bad-value: a must be greater than 1, but is 1"},
		{draft7 + `"properties": {"a": {"$ref": "#/definitions/a", "const": 5}}, "definitions": {"a": {}}`, "a = 1", ""},
		{draft7 + `"properties": {"a": {"format": "date-time"}}`, "a = 2024-01-02T03:04:05", ""},
		{draft7 + `"properties": {"a": {"$ref": "#/definitions/a", "minimum": 5}}, "definitions": {"a": {}}`, "a = 1", ""},
		{draft7 + `"properties": {"a": {"items": [{}], "additionalItems": false}}`, "a = [1, 2]", "1 bad-value: a.1 is not allowed by the schema"},
	} {
		schema := compile(t, filesOf("s.json", "{"+c.schema+"}"), "s.json")
		assert.Equal(t, c.want, show(check(t, schema, c.text)), c.schema)
	}
}

func TestPatternsTakeUnicodeAsPydanticDoes(t *testing.T) {
	for _, c := range []struct{ pattern, fits, breaks string }{
		{`^\w+$`, "é_1模", "a-b"},
		{`^[\w.-]+$`, "é.a-b", "a b"},
		{`^\W$`, "-", "é"},
		{`^[^\W\d]+$`, "é", "é1"},
		{`^\d\s\S$`, "٣\u00a0é", "1 \u00a0"},
		{`^\\w$`, `\w`, `\é`},
		{`^(?P<name>[[:digit:]\w]+)\w$`, "1éé", "1-é"},
	} {
		schema := compile(t, filesOf("s.json", fmt.Sprintf(`{"properties": {"a": {"pattern": %q}}}`, c.pattern)), "s.json")
		assert.Empty(t, show(check(t, schema, "a = '"+c.fits+"'")), c.pattern)
		assert.Contains(t, show(check(t, schema, "a = '"+c.breaks+"'")), "must match the pattern", c.pattern)
	}
}

func TestFixesMendTheFile(t *testing.T) {
	schema := compile(t, compose.Files{}, "testdata/pydantic.json")
	for _, text := range []string{"widht = 8", "steps = '10'", "reduce = 'flaot32'"} {
		problems := check(t, schema, text)
		require.Len(t, problems, 1)
		require.NotNil(t, problems[0].Fix)
		edit := problems[0].Fix.Edits[0]
		assert.Empty(t, check(t, schema, text[:edit.Span.Start]+edit.NewText+text[edit.Span.End:]))
	}
}
