package lsp_test

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/cli/internal/lsp"
)

const (
	parseError     = -32700
	invalidRequest = -32600
	methodNotFound = -32601
	invalidParams  = -32602
	notInitialized = -32002
)

func (m message) errorCode() int {
	if m.Error == nil {
		return 0
	}
	return m.Error.Code
}

func TestLifecycle(t *testing.T) {
	c := connect(t, defaultOptions())
	assert.Equal(t, notInitialized, c.call("textDocument/codeAction", object{}).errorCode())
	assert.Equal(t, notInitialized, c.call("shutdown", nil).errorCode())
	c.open("untitled:early", misspelt)
	assert.Equal(t, invalidParams, c.call("initialize", []int{1}).errorCode())

	reply := c.initialize(t.TempDir(), object{})
	assert.Contains(t, string(reply.Result), `"serverInfo":{"name":"regimen","version":"v1.2.3"}`)
	assert.Equal(t, invalidRequest, c.call("initialize", object{}).errorCode())
	assert.Equal(t, methodNotFound, c.call("textDocument/rename", object{}).errorCode())
	assert.Equal(t, methodNotFound, c.call("$/unknown", nil).errorCode())
	c.notify("$/unknown", nil)

	assert.Empty(t, c.shutDown(), "a document that was opened too early is dropped")
	assert.Equal(t, invalidRequest, c.call("textDocument/codeAction", object{}).errorCode())
	c.notify("exit", nil)
	assert.NoError(t, <-c.ended)
}

var (
	initializeFrame = frame(`{"jsonrpc":"2.0","id":"first","method":"initialize","params":{"capabilities":{}}}`)
	openFrame       = frame(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":` +
		`{"uri":"untitled:1","version":1,"text":"a = \"${calc: b}\""}}}`)
	shutdownFrame = frame(`{"jsonrpc":"2.0","id":"last","method":"shutdown"}`)
	exitFrame     = frame(`{"jsonrpc":"2.0","method":"exit"}`)
)

// replay serves a whole session, and returns all that the server sent.
func replay(t testing.TB, input string) (messages []message, err error) {
	var out bytes.Buffer
	err = lsp.Serve(strings.NewReader(input), &out, defaultOptions(), "")
	readMessages(t, &out, func(m message) { messages = append(messages, m) })
	return messages, err
}

func TestEndOfASession(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, test := range map[string]struct {
		ending string
		want   error
	}{
		"shutdown and exit":      {shutdownFrame + exitFrame + initializeFrame, nil},
		"shutdown and no input":  {shutdownFrame, nil},
		"exit alone":             {exitFrame, lsp.ErrNoShutdown},
		"no input":               {"", lsp.ErrNoShutdown},
		"half a message":         {shutdownFrame[:30], lsp.ErrNoShutdown},
		"a length beyond itself": {"Content-Length: 100000000\r\n\r\n{}", lsp.ErrNoShutdown},
	} {
		t.Run(name, func(t *testing.T) {
			messages, err := replay(t, initializeFrame+openFrame+test.ending)
			assert.Equal(t, test.want, err)
			require.GreaterOrEqual(t, len(messages), 2)
			assert.Equal(t, publishMethod, messages[1].Method, "work that is under way is finished")
		})
	}
}

func TestTheSessionOutlivesABadMessage(t *testing.T) {
	for name, test := range map[string]struct {
		input string
		want  int
	}{
		"no JSON":          {frame("{nope"), parseError},
		"deep nesting":     {frame(strings.Repeat(`{"params":`, 1e6)), parseError},
		"a batch":          {frame("[]"), invalidRequest},
		"no version":       {frame(`{"id":1,"method":"shutdown"}`), invalidRequest},
		"an ID of no kind": {frame(`{"jsonrpc":"2.0","id":{},"method":"shutdown"}`), invalidRequest},
		"no parameters":    {frame(`{"jsonrpc":"2.0","id":1,"method":"textDocument/codeAction"}`), invalidParams},
		"a negative line": {
			frame(`{"jsonrpc":"2.0","id":1,"method":"textDocument/codeAction","params":{"range":{"start":{"line":-1}}}}`), invalidParams,
		},
		"deep parameters": {
			frame(`{"jsonrpc":"2.0","id":1,"method":"textDocument/codeAction","params":{"range":` +
				strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6) + "}}"), invalidParams,
		},
	} {
		t.Run(name, func(t *testing.T) {
			messages, err := replay(t, initializeFrame+test.input+shutdownFrame)
			assert.NoError(t, err)
			require.Len(t, messages, 3)
			assert.Equal(t, test.want, messages[1].errorCode())
			assert.JSONEq(t, "null", string(messages[2].Result))
		})
	}
}

func TestABadHeaderEndsTheSession(t *testing.T) {
	for name, input := range map[string]string{
		"no body":           frame(""),
		"no length":         "Content-Type: text\r\n\r\n{\"a\":1}",
		"a negative length": "Content-Length: -5\r\n\r\n" + strings.Repeat("x", 1e4),
		"a huge length":     "Content-Length: 99999999999999999999\r\n\r\n{}",
		"a short length":    "content-length: 3\r\n\r\n{\"a\":1}",
	} {
		t.Run(name, func(t *testing.T) {
			messages, err := replay(t, initializeFrame+input+shutdownFrame)
			assert.ErrorContains(t, err, "invalid message header")
			require.NotEmpty(t, messages, "the replies that are due are sent")
			assert.Contains(t, string(messages[0].Result), "serverInfo")
		})
	}
}

func TestARequestKeepsItsParametersWhileTheNextIsRead(t *testing.T) {
	t.Chdir(t.TempDir())
	hover := frame(`{"jsonrpc":"2.0","id":1,"method":"textDocument/hover","params":{"textDocument":{"uri":"a:b"}}}`)
	other := frame(`{"jsonrpc":"2.0","method":"` + strings.Repeat("x", 60) + `"}`)
	messages, err := replay(t, initializeFrame+openFrame+strings.Repeat(hover+other, 200)+shutdownFrame)
	require.NoError(t, err)
	require.Greater(t, len(messages), 200)
	for _, m := range messages {
		require.Nil(t, m.Error)
	}
}

func TestCapabilitiesOfTheWrongTypeCountAsAbsent(t *testing.T) {
	c := connect(t, defaultOptions())
	capabilities := object{"a": 1, "workspace": nil, "textDocument": object{"hover": []int{}}, "general": object{"positionEncodings": []string{"utf-8"}}}
	reply := c.call("initialize", object{"rootUri": nil, "rootPath": nil, "workspaceFolders": nil, "capabilities": capabilities})
	assert.Contains(t, string(reply.Result), `"positionEncoding":"utf-8"`)
}

func TestABadNotificationIsLogged(t *testing.T) {
	c := start(t, nil, object{})
	c.open("run.toml", clean)
	isLog := func(m message) bool { return m.Method == "window/logMessage" }

	c.replace("closed.toml", "")
	assert.Contains(t, string(c.await(isLog).Params), "the document is not open")
	c.notify("textDocument/didOpen", object{"textDocument": object{"uri": "no scheme"}})
	assert.Contains(t, string(c.await(isLog).Params), "cannot open the document")
	c.notify("textDocument/didClose", "text")
	assert.Contains(t, string(c.await(isLog).Params), "cannot read the parameters")

	assert.Empty(t, c.diagnostics("run.toml").Diagnostics)
}

func TestAClientThatDoesNotReadHoldsNothingUp(t *testing.T) {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	ended := make(chan error)
	go func() { ended <- lsp.Serve(serverIn, serverOut, defaultOptions(), "") }()
	_, err := io.WriteString(in, initializeFrame+strings.Repeat(frame("{"), 1000)+shutdownFrame+exitFrame)
	require.NoError(t, err)
	require.NoError(t, out.Close())
	assert.NoError(t, <-ended)
}

// Fuzz this package with -fuzzminimizetime 0. Its goroutines vary what an input covers, so shrinking one takes all the time.
func FuzzMessages(f *testing.F) {
	f.Add(openFrame)
	f.Add(`{"jsonrpc":"2.0","id":1,"result":null}`)
	f.Add(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":"last"}}`)
	f.Add(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"untitled:1","version":2},` +
		`"contentChanges":[{"range":{"start":{"line":0,"character":9},"end":{"line":0,"character":2}},"text":"\ud800é"},null]}}`)
	for _, method := range []string{"codeAction", "completion", "hover", "definition", "references", "inlayHint"} {
		f.Add(`{"jsonrpc":"2.0","id":1,"method":"textDocument/` + method + `","params":{"textDocument":{"uri":"untitled:1"},` +
			`"position":{"line":0,"character":13},"range":{"end":{"line":4294967295,"character":4294967295}}}}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "file") {
			t.Skip("the fuzzer is to stay away from the files of this machine")
		}
		t.Chdir(t.TempDir())
		// The text is first a message, and then bytes between messages.
		messages, _ := replay(t, initializeFrame+openFrame+frame(text)+text+shutdownFrame)
		require.NotEmpty(t, messages)
		for _, m := range messages {
			assert.NotContains(t, string(m.Params), "panicked")
		}
	})
}
