package regimen_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

type object = map[string]any

// editor is a client of Taplo's language server.
type editor struct {
	t      *testing.T
	dir    string
	in     io.Writer
	out    *textproto.Reader
	lastID int
}

func startEditor(t *testing.T) *editor {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	server := exec.CommandContext(ctx, testenv.Tool(t, "taplo"), "lsp", "stdio")
	server.Dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(server.Dir, "regimen.schema.json"), schemaText(t), 0o600))
	in, err := server.StdinPipe()
	require.NoError(t, err)
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() }) // The end of the test's context has ended the server.

	e := &editor{t: t, dir: server.Dir, in: in, out: textproto.NewReader(bufio.NewReader(out))}
	// Given a workspace folder, the server would fetch its online catalogues before it takes any settings.
	e.call("initialize", object{"capabilities": object{}}, new(any))
	settings := object{"schema": object{"catalogs": []string{}}}
	e.send(object{"method": "workspace/didChangeConfiguration", "params": object{"settings": settings}})
	return e
}

func (e *editor) send(message object) {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	require.NoError(e.t, err)
	_, err = fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	require.NoError(e.t, err)
}

// await reads messages up to the notification of a method or, if method is "", up to an answer. It returns the result.
func (e *editor) await(method string) json.RawMessage {
	for {
		header, err := e.out.ReadMIMEHeader()
		require.NoError(e.t, err)
		length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		require.NoError(e.t, err)
		body, err := io.ReadAll(io.LimitReader(e.out.R, length))
		require.NoError(e.t, err)
		var message struct {
			Method string
			Result json.RawMessage
		}
		require.NoError(e.t, json.Unmarshal(body, &message))
		if message.Method == method {
			return message.Result
		}
	}
}

func (e *editor) call(method string, params object, result any) {
	e.lastID++
	e.send(object{"id": e.lastID, "method": method, "params": params})
	require.NoError(e.t, json.Unmarshal(e.await(""), result))
}

// ask opens a config, and makes a request at the place that "|" marks in it.
func (e *editor) ask(method, text string, result any) {
	before, after, _ := strings.Cut("#:schema ./regimen.schema.json\n"+text+"\n", "|")
	uri := fmt.Sprintf("file://%s/%d.toml", e.dir, e.lastID)
	document := object{"uri": uri, "languageId": "toml", "version": 1, "text": before + after}
	e.send(object{"method": "textDocument/didOpen", "params": object{"textDocument": document}})
	e.await("textDocument/publishDiagnostics")
	lines := strings.Split(before, "\n")
	position := object{"line": len(lines) - 1, "character": len(lines[len(lines)-1])}
	e.call(method, object{"textDocument": object{"uri": uri}, "position": position}, result)
}

func (e *editor) completions(text string) (labels []string) {
	var items []struct{ Label string }
	e.ask("textDocument/completion", text, &items)
	for _, item := range items {
		labels = append(labels, item.Label)
	}
	return labels
}

func (e *editor) hover(text string) string {
	var hover struct{ Contents struct{ Value string } }
	e.ask("textDocument/hover", text, &hover)
	return hover.Contents.Value
}

func TestSchemaInTaplosLanguageServer(t *testing.T) {
	e := startEditor(t)
	const block = "[optimizer.lr]\n\"@schedules\" = \"warmup_cosine.v1\"\n"

	assert.Subset(t, e.completions("|"), []string{"'@extends'", "'@schedules'"})
	assert.Subset(t, e.completions(block+"|"), []string{"max_rate", "warmup_steps"})
	assert.Contains(t, e.completions(block+"warm|"), "warmup_steps")
	assert.Contains(t, e.completions(`lr = { "@schedules" = "linear.v1", | }`), "stop")
	assert.Contains(t, e.completions("[[groups]]\n|"), "beta1", "a declared parameter, in an array")

	names := e.completions("[a.schedule]\n\"@schedules\" = \"|\"")
	assert.Contains(t, names, `"warmup_cosine.v1"`)
	assert.NotContains(t, names, `"random.v1"`)
	assert.ElementsMatch(t, []string{"true", "false", "{ }"}, e.completions("[s]\nshuffle = |true"))
	assert.Contains(t, e.completions("[s]\noversize = \"|\""), `"error"`)

	assert.Regexp(t, "`warmup_cosine.v1`.*: \\w", e.hover(block+"max_|rate = 0.1"))
	assert.Contains(t, e.hover(`"@optimizers" = "Ad|am.v1"`), "Adam")
	assert.Empty(t, e.hover("my_|own = 1"))
}
