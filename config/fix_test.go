package config_test

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/config"
	"github.com/regimen/regimen/internal/syntax/diag"
	"github.com/regimen/regimen/registry"
	_ "github.com/regimen/regimen/runs"
	_ "github.com/regimen/regimen/sweeps"
)

const knobHeader = "[k]\n\"@parts\" = \"knob.v1\"\n"

// applyFix makes the edits of a fix in the text of its file.
func applyFix(text string, fix config.Fix) string {
	lines := strings.SplitAfter(text, "\n")
	offset := func(line, column int) int {
		return len(strings.Join(lines[:line-1], "")) + len(string([]rune(lines[line-1])[:column-1]))
	}
	for _, edit := range slices.Backward(fix.Edits) {
		at := edit.Place
		text = text[:offset(at.Line, at.Column)] + edit.NewText + text[offset(at.EndLine, at.EndColumn):]
	}
	return text
}

func (files fileSet) inMemory(options ...config.Option) []config.Option {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return append([]config.Option{config.FS(fsys), config.Components(fixSet), config.Project(), withVars(nil)}, options...)
}

func (files fileSet) linted(options ...config.Option) config.Diagnostics {
	return config.Lint([]string{"main.toml"}, files.inMemory(options...)...)
}

// fixed returns the files with one fix made.
func (files fileSet) fixed(fix config.Fix) fileSet {
	name := fix.Edits[0].Place.File
	after := maps.Clone(files)
	after[name] = applyFix(files[name], fix)
	return after
}

type dialParams struct {
	Mode   string  `default:"cosine" validate:"oneof=cosine linear bfloat16 adamw"`
	Beta1  float64 `default:"0.9"`
	Sizes  []int64 `default:"[]"`
	Limits struct {
		Lowest int64 `default:"0"`
		Widest int64 `default:"0"`
	}
	Stages []struct{ Until int64 } `default:"[]"`
}

type needyParams struct {
	Share float64 `validate:"gt=0,lt=1"`
	Inner struct {
		Mode string `validate:"oneof=fast slow"`
	}
}

func (*dialParams) isPart()  {}
func (*needyParams) isPart() {}

// fixSet is partSet with components that have more kinds of parameter.
var fixSet = func() *registry.Set {
	set := partSet.Clone()
	parts := registry.New[part]("gadgets", "More parts for tests.")
	into, pure := registry.Into(set), registry.Pure()
	newDial := func(p dialParams) (part, error) { return &p, nil }
	newNeedy := func(p needyParams) (part, error) { return &p, nil }
	registry.Register(parts, "dial.v1", "A dial.", newDial, into, pure)
	registry.Register(parts, "dial.v2", "A dial.", newDial, into, pure)
	registry.Register(parts, "needy.v1", "Needs much.", newNeedy, into, pure)
	registry.Register(parts, "old.v1", "A dial.", newDial, into, pure, registry.Deprecated("dial.v1"))
	registry.Register(parts, "older.v1", "A dial.", newDial, into, pure, registry.Deprecated("needy.v1"))
	return set
}()

const (
	dialHeader  = "[d]\n\"@gadgets\" = \"dial.v1\"\n"
	needyHeader = "[n]\n\"@gadgets\" = \"needy.v1\"\n"
	cosineStart = "[lr]\n\"@schedules\" = \"warmup_cosine.v1\"\nmax_rate = 1e-3\nwarmup_steps = 100\n"
)

// A fixCase is a file in which «before|after» marks each place that its one fix changes.
type fixCase struct {
	text    string
	safe    bool
	others  fileSet
	options []config.Option
}

var change = regexp.MustCompile(`(?s)«(.*?)\|(.*?)»`)

func (c fixCase) files(side string) fileSet {
	files := fileSet{"main.toml": change.ReplaceAllString(c.text, side)}
	for name, text := range c.others {
		files[name] = change.ReplaceAllString(text, side)
	}
	return files
}

func runFixCases(t *testing.T, cases map[string]fixCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			before, after := c.files("$1"), c.files("$2")
			found := before.linted(c.options...)
			require.NotEmpty(t, found)
			fix, ok := found[0].Fix()
			require.True(t, ok, found.Error())
			assert.Equal(t, after, before.fixed(fix))
			assert.Equal(t, c.safe, fix.Safe, "safe")
			assert.Empty(t, after.linted(c.options...).Error())
		})
	}
}

func TestFixesOfKeys(t *testing.T) {
	schema := `{"properties": {"steps": {"type": "integer"}, "mode": {"enum": ["cosine"]}}, "required": ["steps"], "additionalProperties": false}`
	plain := fileSet{".regimen.toml": "[[plain]]\nfiles = \"main.toml\"\nschema = \"s.json\"", "s.json": schema}
	runFixCases(t, map[string]fixCase{
		"a parameter":           {text: knobHeader + "«gian|gain» = 2", safe: true},
		"after wide text":       {text: `k = { "@parts" = "knob.v1", label = "é😀", «gian|gain» = 2 }`, safe: true},
		"a nested key":          {text: dialHeader + "limits.«lowst|lowest» = 2", safe: true},
		"an inline table":       {text: dialHeader + "«limts|limits» = { lowest = 2 }", safe: true},
		"a key like the marker": {text: `s = { "@schedules" = "sequence.v1", boundaries = [9], «shedules|schedules» = [2, 1] }`, safe: true},
		"dotted keys":           {text: dialHeader + "«limts|limits».lowest = 2\n«'limts'|limits» . widest = 3", safe: true},
		"a header":              {text: dialHeader + "[d.«limts|limits»]\nlowest = 2", safe: true},
		"many headers":          {text: dialHeader + "[[d.«stagse|stages»]]\nuntil = 2\n[[ d.«stagse|stages» ]]\nuntil = 3", safe: true},
		"a loose guess":         {text: knobHeader + "«total_gain|gain» = 2"},
		"a sibling":             {text: dialHeader + "«beta2|beta1» = 0.5"},
		"an inherited key":      {text: "\"@extends\" = \"b.toml\"\nk.«gian|gain» = 2", others: fileSet{"b.toml": knobHeader + "gain = 1"}, safe: true},
		"in a base":             {text: `"@extends" = "b.toml"`, others: fileSet{"b.toml": knobHeader + "«gian|gain» = 1"}, safe: true},
		"a near miss":           {text: "\"@extends\" = \"b.toml\"\n«stpes|steps» = 2", others: fileSet{"b.toml": "steps = 1"}},
		"only":                  {text: `"@extends" = { «olny|only» = "b.toml" }`, others: fileSet{"b.toml": ""}, safe: true},
		"a block that a variable names": {
			text: "[k]\n\"@parts\" = \"${env:PART:-knob.v1}\"\n«gian|gain» = 2",
		},
		"a sweep's path": {
			text: knobHeader + "[sweep]\n\"@sweeps\" = \"grid.v1\"\naxes = { «\"k.gian\"|\"k.gain\"» = [1, 2] }", safe: true,
		},
		"the project file":       {others: fileSet{".regimen.toml": "«exlude|exclude» = []"}, safe: true},
		"a plain file's key":     {text: "«stpes|steps» = 1", others: plain, safe: true},
		"a plain file's choice":  {text: "steps = 1\nmode = '«cosin|cosine»'", others: plain, safe: true},
		"a plain file's quotes":  {text: `steps = «"1"|1»`, others: plain, safe: true},
		"a plain file's missing": {text: "mode = 'cosine'«|\nsteps = 1»\n", others: plain},
	})
}

func TestFixesOfSyntax(t *testing.T) {
	runFixCases(t, map[string]fixCase{
		"a bare marker":            {text: `k.«@parts|"@parts"» = "knob.v1"`, safe: true},
		"a key in other letters":   {text: `«größe|"größe"» = 1`, safe: true},
		"a key with a space":       {text: `«my key|"my key"» = 1`},
		"a bare reference":         {text: "a = 1\nb = «${a}/x|\"${a}/x\"» # note", safe: true},
		"a bare calc":              {text: `b = [«${calc: min(1, 2)}|"${calc: min(1, 2)}"», 1]`, safe: true},
		"bare arithmetic":          {text: "a = 1\nb = «${a} * 2|\"${a} * 2\"»"},
		"bare words":               {text: `a = «two, words|"two, words"» # note`},
		"a curly key":              {text: `k.«“@parts”|"@parts"» = "knob.v1"`, safe: true},
		"a curly string":           {text: "a = «‘x y’|'x y'»\r\n", safe: true},
		"a curly end":              {text: `a = «"x”|"x"»`, safe: true},
		"a colon":                  {text: "a«:| =» 1 # note", safe: true},
		"a tight colon":            {text: `a = { "b"«:| = »[1] }`, safe: true},
		"a colon and a word":       {text: `a«: adam| = "adam"»`},
		"a colon and a wide space": {text: "a«:\u00a0x| = \"\\u00A0x\"»"},
		"a semicolon":              {text: "«;;|#» a = 1\nb = 1", safe: true},
		"slashes":                  {text: "a = 'x' «//|#» in steps", safe: true},
		"slashes after a number":   {text: "a = 50000 «//|#» batch size"},
		"a bare division":          {text: "a = 1\nb = «${a}/2|\"${a}/2\"»"},
		"arithmetic":               {text: "a = «1000 // 2|\"${calc: 1000 // 2}\"» # note"},
		"a last comma":             {text: "a = 1«,|» # note"},
		"two equals signs":         {text: "a =«= |»1"},
		"a printed minus":          {text: "a = «3e\u22124|3e-4»", safe: true},
		"an odd space after a key": {text: "a«\u00a0| »= 1", safe: true},
		"half a header":            {text: "«other]|[other]» # note"},
		"a round header":           {text: "«(a.b)|[a.b]»"},
		"slashes in an array":      {text: "a = [\n1, «//|#» the first\n2]", safe: true},
		"perhaps a division":       {text: "a = 100 «//|#» batch_size"},
		"perhaps a second key":     {text: "a = 1 «;|#» b = 2"},
		"no whole part":            {text: "a = «-.50e-3|-0.50e-3»", safe: true},
		"no fraction":              {text: "a = «5.|5.0»", safe: true},
		"infinity":                 {text: "a = «-Inf|-inf»", safe: true},
		"a no-break space":         {text: "a =«\u00a01| 1»", safe: true},
		"too many digits":          {text: "a = «100000000000000000001|1e+20»"},
		"None":                     {text: `a = «None|"${null}"»`},
		"a tuple":                  {text: "a = «(0.9, 0.99)|[0.9, 0.99]»"},
		"a backslash":              {text: `a = «"C:\data"|'C:\data'»`},
	})
}

func TestNoFixIsSafeWhereTheTextMayBeSomethingElse(t *testing.T) {
	for _, text := range []string{"a = True story", "a = \"\"\"\nb = True", "Note: see below", "a:b = 1", "a = \"prose\nb: True\nend\""} {
		assert.Empty(t, config.FixAll([]string{"main.toml"}, mainOnly(text).inMemory()...).Files, text)
	}
}

func TestFixesOfNames(t *testing.T) {
	allowUnknown := []config.Option{config.AllowUnknown()}
	runFixCases(t, map[string]fixCase{
		"a name":               {text: `k."@parts" = '«knbo|knob».v1'`, safe: true},
		"one of two versions":  {text: `d."@gadgets" = "«dail|dial».v2"`, safe: true},
		"another version":      {text: `k."@parts" = "knob.«v2|v1»"`},
		"no version":           {text: `k."@parts" = "knob«|.v1»"`},
		"a slip and a version": {text: `k."@parts" = "«knbo.v2|knob.v1»"`},
		"a registry":           {text: `k."@«part|parts»" = "knob.v1"`, safe: true},
		"another registry":     {text: `k."@«gadgets|parts»" = "knob.v1"`},
		"@extends":             {text: `"@«extend|extends»" = "b.toml"`, others: fileSet{"b.toml": ""}, safe: true},
		"a name that may pass": {text: `k."@parts" = "«knbo|knob».v1"`, options: allowUnknown},
		"a registry that may":  {text: `k."@«part|parts»" = "knob.v1"`, options: allowUnknown},
		"a deprecated name":    {text: "[d]\n\"@gadgets\" = \"«old|dial».v1\"\nbeta1 = 0.5"},
		"a name for a block":   {text: "[h]\n\"@parts\" = \"holder.v1\"\nrate = \"«lr|${lr}»\"\n" + cosineStart + "total_steps = 1000"},
	})
}

func TestFixesOfValues(t *testing.T) {
	runFixCases(t, map[string]fixCase{
		"a quoted number":   {text: knobHeader + `size = «"3"|3»`, safe: true},
		"perhaps thousands": {text: knobHeader + `size = «"10.000"|10.000»`},
		"a misspelt base":   {text: `"@extends" = «"d/bse.toml"|"d/base.toml"»`, others: fileSet{"d/base.toml": ""}},
		"its own spelling":  {text: knobHeader + `gain = «'1E-3'|1E-3»`, safe: true},
		"a quoted boolean":  {text: knobHeader + `on = «"True"|true»`, safe: true},
		"Python's boolean":  {text: knobHeader + "on = «True|true»", safe: true},
		"a choice":          {text: dialHeader + `mode = "«cosin|cosine»"`, safe: true},
		"another prefix":    {text: dialHeader + `mode = "«float16|bfloat16»"`},
		"another variant":   {text: dialHeader + `mode = "«adam|adamw»"`},
		"a number for text": {text: knobHeader + `label = «1.10|"1.10"»`},
		"one item":          {text: dialHeader + "sizes = «1_0|[1_0]»"},
		"one table":         {text: dialHeader + "«[d.stages]|[[d.stages]]»\nuntil = 1"},
	})
}

func TestFixesOfReferences(t *testing.T) {
	const keys = "steps = 4\nmax-len = 2\nmodel.width = 8\n"
	runFixCases(t, map[string]fixCase{
		"a key":             {text: keys + `a = "stpes/${«stpes|steps»}/${ «stpes|steps» }/$${stpes}"`, safe: true},
		"a table":           {text: keys + `a = '${«mdoel|model».width}'`, safe: true},
		"a relative path":   {text: keys + `model.a = "${.«widht|width»}"`, safe: true},
		"in a calc":         {text: keys + `a = "${calc: «stpes|steps» * 2}"`, safe: true},
		"a key with a dash": {text: keys + `a = "${calc: «max_len|${max-len}» * 2}"`, safe: true},
		"among escapes":     {text: keys + `a = "\t${«stpes|steps»}"`, safe: true},
		"on many lines":     {text: keys + "a = \"\"\"\n${«stpes|steps»}\n\"\"\"", safe: true},
		"a loose guess":     {text: keys + `a = "${«all_timesteps|steps»}"`},
		"two readings":      {text: "step = 1\nsteps = 2\n" + `a = "${«stepz|step»}"`},
		"a function":        {text: `a = "flor(1) ${calc: «flor|floor»(1.5)}"`, safe: true},
		"an argument": {
			text: "run = { \"@runs\" = \"run.v1\", steps = 9, batch_size = 2 }\n" + `a = "${calc: steps(run, «smples|samples»=4)}"`, safe: true,
		},
		"a sibling":   {text: keys + `model.a = "${«|model.»width}"`},
		"a variable":  {text: `a = "${«|env:»HOME}"`, options: []config.Option{withVars(map[string]string{"HOME": "x"})}},
		"a shell's":   {text: `a = "${«|env:»HOME:-x}"`},
		"OmegaConf's": {text: `a = "${«oc.env:HOME,x|env:HOME:-x»}"`},
		"a power":     {text: `a = "^${calc: 2 «^|**» 3}"`},
		"no braces":   {text: keys + `model.a = "${calc: «.width|${.width}» * 2}"`},
	})
}

func TestFixesOfMissingParameters(t *testing.T) {
	runFixCases(t, map[string]fixCase{
		"from the example":  {text: cosineStart[:len(cosineStart)-1] + " # note«|\ntotal_steps = 1000»\n\n[other]"},
		"within its rules":  {text: needyHeader + "inner.mode = 'fast'«|\nshare = 0.5»"},
		"indented, CRLF":    {text: "[n]\r\n\t'@gadgets' = 'needy.v1'\r\n\tinner.mode = 'fast'«|\r\n\tshare = 0.5»\r\n"},
		"dotted":            {text: "n.'@gadgets' = 'needy.v1'\nn.inner.mode = 'fast'«|\nn.share = 0.5»\nz = 1"},
		"inline":            {text: "n = { '@gadgets' = 'needy.v1', inner.mode = 'fast'«|, share = 0.5» }"},
		"an empty table":    {text: needyHeader + `share = 0.5` + "\n" + `inner = {«| mode = "fast" »}`},
		"an absent table":   {text: needyHeader + "share = 0.5«|\ninner.mode = \"fast\"»"},
		"in an array":       {text: dialHeader + "[[d.stages]]«|\nuntil = 1»\n[[d.stages]]\nuntil = 5"},
		"in the last file":  {text: "'@extends' = 'b.toml'\n[n]\ninner.mode = 'fast'«|\nshare = 0.5»", others: fileSet{"b.toml": needyHeader}},
		"beside the marker": {text: "'@extends' = 'b.toml'\n[n.inner]\nmode = 'fast'", others: fileSet{"b.toml": needyHeader + "«|share = 0.5\n»"}},
	})
}

func TestFixesOfLengths(t *testing.T) {
	steps := []config.Option{config.Steps(20000)}
	runFixCases(t, map[string]fixCase{
		"too short": {text: cosineStart + "total_steps = «2_000|20000» # note", options: steps},
		"too long":  {text: cosineStart + "total_steps = «90000|20000»", options: steps},
		"shifted": {
			text:    `lr = { "@schedules" = "slanted_triangular.v1", max_rate = 0.1, num_steps = «90000|20010», t = 10, cut_frac = 0.1 }`,
			options: steps,
		},
		"against the run": {
			text:    "steps = «5|\"${calc: steps(run)}\"»\nrun = { \"@runs\" = \"run.v1\", steps = 9, batch_size = 2 }",
			options: []config.Option{config.StepsAt("steps")},
		},
	})
}

func TestNoFixReplacesAReferenceOrShowsAVariable(t *testing.T) {
	vars := withVars(map[string]string{"STEPS": "20000"})
	for name, found := range map[string]config.Diagnostics{
		"a reference": mainOnly("n = 2000\n" + cosineStart + `total_steps = "${n}"`).linted(config.Steps(20000)),
		"a variable":  mainOnly("n = \"${env:STEPS}\"\n"+cosineStart+"total_steps = 2000").linted(config.StepsAt("n"), vars),
		"a run that a variable sets": mainOnly(
			"run = { '@runs' = 'run.v1', steps = '${env:STEPS}', batch_size = 2 }\n" + cosineStart + "total_steps = 2000").linted(vars),
		"an override": mainOnly(cosineStart+"total_steps = 20000").linted(config.Steps(20000), config.Override("lr.total_steps=2000")),
	} {
		_, ok := theFault(t, found, "ends-early").Fix()
		assert.False(t, ok, name)
	}
}

func TestNoFixIsOfferedWhereOneEditWouldNotDo(t *testing.T) {
	for name, faults := range map[string]config.Diagnostics{
		"a value that a reference brings": mainOnly("n = \"3\"\n" + knobHeader + `size = "${n}"`).faults(t),
		"a number that TOML would refuse": mainOnly(knobHeader + `gain = ".5"`).faults(t),
		"an override":                     mainOnly(knobHeader).faults(t, config.Override(`k.size="3"`)),
		"a fraction for an integer":       mainOnly(knobHeader + `size = "2.5"`).faults(t),
		"a key that is there already":     mainOnly(knobHeader + "gain = 1\ngian = 2").faults(t),
		"a name with two versions":        mainOnly(`d."@gadgets" = "dial"`).linted(),
		"a successor that needs more":     mainOnly(`d."@gadgets" = "older.v1"`).linted(),
		"a diagnostic made by hand":       {{Code: "wrong-type"}},
	} {
		require.Len(t, faults, 1, name)
		_, ok := faults[0].Fix()
		assert.False(t, ok, name)
	}
}

func TestADiagnosticHasItsRelatedPlaces(t *testing.T) {
	files := fileSet{
		"main.toml": "\"@extends\" = \"base.toml\"\n" + knobHeader + `size = "${n}"`,
		"base.toml": "\nn = [\n  1]",
	}
	fault := theFault(t, files.faults(t), "wrong-type")
	require.Len(t, fault.Found().Related, 1)
	related := fault.Found().Related[0]
	definition := diag.Place{File: "base.toml", Line: 2, Column: 1, EndLine: 3, EndColumn: 5}
	assert.Equal(t, definition, diag.PlaceOf(related.Source, related.Span))
	assert.Equal(t, "n is defined here", related.Message)

	fault = theFault(t, mainOnly("a = 1\n\na = 2").faults(t), "duplicate-key")
	require.Len(t, fault.Found().Related, 1)
	assert.Zero(t, fault.Found().Related[0].Span.Start)
}

func TestOnlyAnOverrideIsOne(t *testing.T) {
	_, err := config.Parse("--set a.toml", []byte("a = "))
	assert.False(t, theFault(t, faultsIn(t, err), "syntax").Found().InOverride())
	assert.True(t, theFault(t, mainOnly("").faults(t, config.Override("a=1")), "bad-override").Found().InOverride())
}
