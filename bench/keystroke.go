package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// This file times the language server. Its config is a chain of files, each of which extends the one before.
const (
	chainFiles   = 5
	linesInAFile = 400
)

// chainFile returns the text of a file of the chain. The first line of the deepest base
// sets seed, and that of the top file refers to it, so a stray key in either is an error in the top file.
func chainFile(level int) []byte {
	firstLine := fmt.Sprintf("level = %d", level)
	switch level {
	case 0:
		firstLine = "seed = 1"
	case chainFiles - 1:
		firstLine = `name = "${seed}"`
	}
	secondLine := "steps = 10_000"
	if level > 0 {
		secondLine = fmt.Sprintf(`"@extends" = "%d.toml"`, level-1)
	}
	text := fmt.Appendf(nil, "%s\n%s\nrate = 1e-3\nwarmup = 100\n", firstLine, secondLine)
	const block = `
[lr_%d_%d]
"@schedules" = "warmup_cosine.v1"
max_rate = "${calc: rate / %d}"
warmup_steps = "${warmup}"
total_steps = "${steps}"
`
	const firstLines, blockLines = 4, 6
	for i := range (linesInAFile - firstLines) / blockLines {
		text = fmt.Appendf(text, block, level, i, i+1)
	}
	return text
}

// printKeystroke prints the table for the time from a keystroke to its diagnostics.
func (b *bench) printKeystroke() {
	folder := filepath.Join(b.dir, "chain")
	check(os.Mkdir(folder, 0o700))
	var files []string
	for level := range chainFiles {
		files = append(files, writeFile(folder, fmt.Sprintf("%d.toml", level), chainFile(level)))
	}
	top := files[chainFiles-1]
	editor := startEditor(b.binary, folder, files)

	fmt.Println("| A keystroke in | Until diagnostics | A `regimen lint` process | Difference | Goal |\n|---|---|---|---|---|")
	for _, row := range []struct {
		what, file string
		column     uint32
	}{{"The top file", top, uint32(len(`name = "${`))}, {"The deepest base", files[0], 0}} {
		own, lint := math.Inf(1), math.Inf(1)
		for range 20 {
			own = min(own, editor.timeMistake(row.file, row.column, top))
			start := time.Now()
			outputOf(exec.Command(b.binary, "lint", "--strict", top))
			lint = min(lint, time.Since(start).Seconds())
		}
		fmt.Printf("| %s | %s | %s | %+.0f ms | At most +50 ms |\n", row.what, formatSeconds(own), formatSeconds(lint), (own-lint)*1e3)
	}
	ctx := context.Background()
	check(errors.Join(editor.server.Shutdown(ctx), editor.server.Exit(ctx), editor.process.Wait()))
}

// editor is the client of a `regimen lsp` process.
type editor struct {
	process   *exec.Cmd
	server    protocol.Server
	published chan *protocol.PublishDiagnosticsParams
	version   int32
}

// listener passes on the diagnostics that a server publishes.
type listener struct {
	protocol.UnimplementedClient
	published chan<- *protocol.PublishDiagnosticsParams
}

func (l *listener) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	l.published <- params
	return nil
}

// startEditor starts a server for a folder, and opens files in it.
func startEditor(binary, folder string, files []string) *editor {
	e := &editor{process: exec.Command(binary, "lsp"), published: make(chan *protocol.PublishDiagnosticsParams, 100)}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{must(e.process.StdoutPipe()), must(e.process.StdinPipe())}
	check(e.process.Start())
	ctx := context.Background()
	_, _, e.server = protocol.NewClient(ctx, &listener{published: e.published}, jsonrpc2.NewStream(pipes))

	var params protocol.InitializeParams
	params.WorkspaceFolders = protocol.NewNullable([]protocol.WorkspaceFolder{{URI: uri.File(folder)}})
	must(e.server.Initialize(ctx, &params))
	for _, file := range files {
		item := protocol.TextDocumentItem{URI: uri.File(file), Text: string(must(os.ReadFile(file)))}
		check(e.server.DidOpen(ctx, &protocol.DidOpenTextDocumentParams{TextDocument: item}))
	}
	return e
}

// timeMistake types a letter in the first line of a file, and returns the seconds until that shows as an error in the top file.
// It then deletes the letter.
func (e *editor) timeMistake(file string, column uint32, top string) float64 {
	const betweenKeys = 100 * time.Millisecond
	time.Sleep(betweenKeys)
	before, after := protocol.Position{Character: column}, protocol.Position{Character: column + 1}
	start := time.Now()
	e.change(file, protocol.Range{Start: before, End: before}, "x")
	e.await(top, 1)
	seconds := time.Since(start).Seconds()
	e.change(file, protocol.Range{Start: before, End: after}, "")
	e.await(top, 0)
	time.Sleep(betweenKeys)
	return seconds
}

func (e *editor) change(file string, old protocol.Range, text string) {
	e.version++
	params := protocol.DidChangeTextDocumentParams{
		ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangePartial{Range: old, Text: text}},
	}
	params.TextDocument.URI = uri.File(file)
	params.TextDocument.Version = e.version
	check(e.server.DidChange(context.Background(), &params))
}

// await returns when a file gets a number of diagnostics.
func (e *editor) await(file string, count int) {
	tooLate := time.After(time.Minute)
	for {
		select {
		case params := <-e.published:
			if params.URI == uri.File(file) && len(params.Diagnostics) == count {
				return
			}
		case <-tooLate:
			panic(fmt.Sprintf("%s did not get %d diagnostics", file, count))
		}
	}
}
