package serve_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/cli/internal/serve"
	"github.com/regimen/regimen/internal/engine/compose"
	"github.com/regimen/regimen/registry"
)

// probe is a plugin's object that prints what happens to it. Its constructor is not pure, and it has state.
type probe struct{ state string }

type probeParams struct {
	Panics   bool `toml:"panics" default:"false" doc:"Whether saving panics."`
	Failures int  `toml:"failures" default:"0" doc:"How often the constructor fails before it works."`
}

var failed int

func newProbe(p probeParams) (*probe, error) {
	if failed < p.Failures {
		failed++
		return nil, errors.New("not yet")
	}
	fmt.Print("[built]")
	if p.Panics {
		return &probe{}, nil
	}
	return &probe{state: "0"}, nil
}

func (p *probe) SaveState() ([]byte, error) {
	if p.state == "" {
		panic("no state")
	}
	return []byte(p.state), nil
}

func (p *probe) PrepareRestore(state []byte) (func(), error) {
	return func() { p.state = string(state) }, nil
}

func (p *probe) Close() error {
	fmt.Print("[closed]")
	return nil
}

var _ = registry.Register(registry.New[*probe]("probes", "Probes."), "probe.v1", "A probe.", newProbe)

const childVariable = "REGIMEN_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	fmt.Print("printed at the start")
	if err := serve.AsChild("v-test"); err != nil {
		panic(err)
	}
}

type answer struct {
	Result json.RawMessage
	Error  struct {
		Code    int
		Message string
		Data    struct{ Kind string }
	}
}

// converse sends lines to a server in a process of its own. It returns the replies, and what went to the standard error.
func converse(t *testing.T, lines ...string) ([]answer, string) {
	t.Helper()
	var printed bytes.Buffer
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), childVariable+"=1")
	child.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	child.Stderr = &printed
	out, err := child.Output()
	require.NoError(t, err, printed.String())

	replies, found := strings.CutPrefix(string(out), "printed at the start\n")
	require.True(t, found)
	var answers []answer
	for line := range strings.Lines(replies) {
		require.True(t, strings.HasPrefix(line, `{"jsonrpc":"2.0","id":`), line)
		var a answer
		require.NoError(t, json.Unmarshal([]byte(line), &a))
		answers = append(answers, a)
	}
	return answers, printed.String()
}

func requestOf(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

// loadOf returns the request that loads a text, which is in a snapshot and in no file.
func loadOf(t *testing.T, text string) string {
	t.Helper()
	snapshot := &compose.Snapshot{WorkDir: t.TempDir()}
	snapshot.Texts = map[string][]byte{compose.Files{Snapshot: snapshot}.ID("run.toml"): []byte(text)}
	params, err := json.Marshal(map[string]any{"file": "run.toml", "snapshot": snapshot})
	require.NoError(t, err)
	return requestOf("load", string(params))
}

func TestErrorsHaveKindsAndTheServerGoesOn(t *testing.T) {
	steps := []struct{ line, kind, words string }{
		{`{"jsonrpc":"2.0","id":1,"meth`, "protocol", "no request"},
		{requestOf("hello", `{"protocol":1}`), "protocol", "v-test speaks protocol 2"},
		{requestOf("hello", `{"protocol":2}`), "", ""},
		{requestOf("absent", `{}`), "protocol", `no method "absent"`},
		{requestOf("save", `{"config":1}`), "value", "no open config"},
		{requestOf("save", `{"config":"one"}`), "value", "config"},
		{loadOf(t, `a = "${b}"`), "config", "run.toml:1:"},
		{loadOf(t, `a = { "@probes" = "probe.v1", panics = true }`), "", ""},
		{requestOf("build", `{"config":1,"path":"b"}`), "config", "no key b"},
		{requestOf("restore", `{"config":1,"state":"[]"}`), "state", "cannot restore"},
		{requestOf("build", `{"config":1,"path":"a"}`), "", ""},
		{requestOf("save", `{"config":1}`), "panic", "no state"},
		{requestOf("close", `{"config":1}`), "", ""},
		{requestOf("close", `{"config":1}`), "value", "no open config"},
	}
	lines := []string{"", `{"jsonrpc":"2.0","method":"hello"}`} // Neither gets a reply.
	for _, step := range steps {
		lines = append(lines, step.line)
	}
	answers, _ := converse(t, lines...)
	require.Len(t, answers, len(steps))
	for i, step := range steps {
		assert.Equal(t, step.kind, answers[i].Error.Data.Kind, step.line)
		assert.Contains(t, answers[i].Error.Message, step.words)
	}
}

func TestABlockIsBuiltOnceAndClosedAtTheEndAndMayPrint(t *testing.T) {
	answers, printed := converse(t,
		loadOf(t, "a = { \"@probes\" = \"probe.v1\" }\nb = \"${a}\"\nunused = { \"@probes\" = \"probe.v1\" }"),
		requestOf("build", `{"config":1,"path":"b"}`),
		requestOf("build", `{"config":1,"path":"absent"}`),
		requestOf("build", `{"config":1,"path":"a"}`),
	)
	assert.JSONEq(t, `"a"`, string(answers[1].Result))
	assert.JSONEq(t, `"a"`, string(answers[3].Result))
	assert.Equal(t, "[built][closed]", printed)
}

func TestRestoringBuildsTheBlocksThatTheStateNames(t *testing.T) {
	load := loadOf(t, `a = { "@probes" = "probe.v1" }`)
	save := requestOf("save", `{"config":1}`)
	answers, _ := converse(t, load, requestOf("build", `{"config":1,"path":"a"}`), save)
	state := strings.Replace(string(answers[2].Result), `\"state\": 0`, `\"state\": 7`, 1)
	require.Contains(t, state, "7")

	answers, _ = converse(t, load, requestOf("restore", `{"config":1,"state":`+state+`}`), save)
	assert.Equal(t, state, string(answers[2].Result))
}

func TestAFailedConstructorIsTriedAgainAndClosesNothing(t *testing.T) {
	buildFlaky := requestOf("build", `{"config":1,"path":"b"}`)
	answers, printed := converse(t,
		loadOf(t, "a = { \"@probes\" = \"probe.v1\" }\nb = { \"@probes\" = \"probe.v1\", failures = 2 }"),
		requestOf("build", `{"config":1,"path":"a"}`),
		buildFlaky, buildFlaky, buildFlaky,
	)
	assert.Contains(t, answers[2].Error.Message, "not yet")
	assert.Contains(t, answers[3].Error.Message, "not yet")
	assert.JSONEq(t, `"b"`, string(answers[4].Result))
	assert.Equal(t, "[built][built][closed][closed]", printed)
}
