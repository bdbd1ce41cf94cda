package lsp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/cli/internal/lsp"
	"github.com/regimen/regimen/internal/catalog"
	"github.com/regimen/regimen/internal/editor"
	"github.com/regimen/regimen/internal/engine"
	"github.com/regimen/regimen/internal/workspace"
	_ "github.com/regimen/regimen/mixtures"
	_ "github.com/regimen/regimen/samplers/manifest"
	_ "github.com/regimen/regimen/sweeps"
)

// The client of these tests shares no code with the server, so that it sees what is on the wire.

type object = map[string]any

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

func spanOf(line, start, end int) span { return span{position{line, start}, position{line, end}} }

type location struct {
	URI   string
	Range span
}

type diagnostic struct {
	Range                 span
	Severity              int
	Code, Source, Message string
	RelatedInformation    []struct {
		Location location
		Message  string
	}
}

type published struct {
	URI         string
	Version     *int
	Diagnostics []diagnostic
}

func (p published) codes() []string {
	codes := []string{}
	for _, d := range p.Diagnostics {
		codes = append(codes, d.Code)
	}
	return codes
}

type client struct {
	t        testing.TB
	folder   string
	in       io.WriteCloser
	messages chan message
	ended    chan error
	// unread has the messages that came while the client waited for another.
	unread []message
	lastID int
	// versions has the last version of each document, by its URI.
	versions map[string]int
}

func defaultOptions() editor.Options {
	return editor.Options{Configs: workspace.Options{Options: engine.Options{Set: catalog.Default, LookupEnv: os.LookupEnv}, Overlays: true}}
}

// connect starts a server that is not yet initialized.
func connect(t testing.TB, options editor.Options) *client {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	c := &client{t: t, in: in, messages: make(chan message, 1024), ended: make(chan error, 1), versions: map[string]int{}}
	go func() {
		c.ended <- lsp.Serve(serverIn, serverOut, options, "v1.2.3")
		assert.NoError(t, serverOut.Close())
	}()
	go func() {
		defer close(c.messages)
		readMessages(t, out, func(m message) { c.messages <- m })
	}()
	t.Cleanup(func() {
		assert.NoError(t, in.Close())
		for m := range c.messages {
			assert.NotContains(t, string(m.Params), "goroutine", "the server has logged a panic")
		}
	})
	return c
}

func readMessages(t testing.TB, out io.Reader, handle func(message)) {
	reader := textproto.NewReader(bufio.NewReader(out))
	for {
		header, err := reader.ReadMIMEHeader()
		if err != nil {
			assert.ErrorIs(t, err, io.EOF)
			return
		}
		length, err := strconv.Atoi(header.Get("Content-Length"))
		assert.NoError(t, err)
		body := make([]byte, length)
		_, err = io.ReadFull(reader.R, body)
		assert.NoError(t, err)
		var m message
		assert.NoError(t, json.Unmarshal(body, &m), "%s", body)
		handle(m)
	}
}

// start returns the client of an initialized server, whose workspace is a new folder with files.
func start(t testing.TB, files map[string]string, capabilities object) *client {
	c := connect(t, defaultOptions())
	c.initialize(folderWith(t, files), capabilities)
	return c
}

func folderWith(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return folder
}

func (c *client) initialize(folder string, capabilities object) message {
	c.folder = folder
	reply := c.call("initialize", object{"processId": nil, "rootUri": c.uri(""), "capabilities": capabilities})
	require.Nil(c.t, reply.Error)
	c.notify("initialized", object{})
	return reply
}

// uri returns the URI of a file in the workspace. A name that is a URI stays as it is.
func (c *client) uri(name string) string {
	if strings.Contains(name, ":") {
		return name
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(c.folder, name))}).String()
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func (c *client) write(raw string) {
	_, err := io.WriteString(c.in, raw)
	require.NoError(c.t, err)
}

func (c *client) send(m object) {
	m["jsonrpc"] = "2.0"
	body, err := json.Marshal(m)
	require.NoError(c.t, err)
	c.write(frame(string(body)))
}

func (c *client) notify(method string, params any) {
	c.send(object{"method": method, "params": params})
}

// ask sends a request, and returns its ID.
func (c *client) ask(method string, params any) int {
	c.lastID++
	c.send(object{"id": c.lastID, "method": method, "params": params})
	return c.lastID
}

func (c *client) replyTo(id int) message {
	c.t.Helper()
	return c.await(func(m message) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(id) })
}

func (c *client) call(method string, params any) message {
	c.t.Helper()
	return c.replyTo(c.ask(method, params))
}

// await returns the first unread message that matches.
func (c *client) await(matches func(message) bool) message {
	c.t.Helper()
	if i := slices.IndexFunc(c.unread, matches); i >= 0 {
		m := c.unread[i]
		c.unread = slices.Delete(c.unread, i, i+1)
		return m
	}
	hung := time.NewTimer(time.Minute)
	defer hung.Stop()
	for {
		select {
		case m, isOpen := <-c.messages:
			require.True(c.t, isOpen, "the server has ended")
			require.NotContains(c.t, string(m.Params), "goroutine", "the server has logged a panic")
			if matches(m) {
				return m
			}
			c.unread = append(c.unread, m)
		case <-hung.C:
			require.FailNow(c.t, "the message did not come", "unread: %s", c.unread)
		}
	}
}

func (m message) String() string { return fmt.Sprintf("%s %s%s", m.Method, m.Params, m.Result) }

func decoded[T any](t testing.TB, raw json.RawMessage) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(raw, &value), "%s", raw)
	return value
}

// result makes a request that must succeed.
func result[T any](c *client, method string, params any) T {
	c.t.Helper()
	reply := c.call(method, params)
	require.Nil(c.t, reply.Error)
	return decoded[T](c.t, reply.Result)
}

func (c *client) document(name string) object { return object{"uri": c.uri(name)} }

func (c *client) nextVersion(name string) object {
	c.versions[c.uri(name)]++
	return object{"uri": c.uri(name), "version": c.versions[c.uri(name)]}
}

func (c *client) open(name, text string) {
	item := c.nextVersion(name)
	item["languageId"] = "toml"
	item["text"] = text
	c.notify("textDocument/didOpen", object{"textDocument": item})
}

func (c *client) change(name string, changes ...object) {
	c.notify("textDocument/didChange", object{"textDocument": c.nextVersion(name), "contentChanges": changes})
}

func (c *client) replace(name, text string) { c.change(name, object{"text": text}) }

func (c *client) close(name string) {
	c.notify("textDocument/didClose", object{"textDocument": c.document(name)})
	delete(c.versions, c.uri(name))
}

const publishMethod = "textDocument/publishDiagnostics"

// diagnostics returns the next that are published for a file as it is now: at its last version, or closed.
func (c *client) diagnostics(name string) published {
	c.t.Helper()
	m := c.await(func(m message) bool {
		if m.Method != publishMethod {
			return false
		}
		p := decoded[published](c.t, m.Params)
		version := 0
		if p.Version != nil {
			version = *p.Version
		}
		return p.URI == c.uri(name) && version == c.versions[p.URI]
	})
	p := decoded[published](c.t, m.Params)
	require.NotNil(c.t, p.Diagnostics, "the protocol has no null here")
	return p
}

// shutDown returns all the diagnostics that the client has not read by the end of the session.
func (c *client) shutDown() (rest []published) {
	require.Nil(c.t, c.call("shutdown", nil).Error)
	for _, m := range c.unread {
		if m.Method == publishMethod {
			rest = append(rest, decoded[published](c.t, m.Params))
		}
	}
	return rest
}
