// Package lsp serves an editor by version 3.17 of the Language Server Protocol. It only translates:
// every answer comes from package editor, and so from the engine that lint uses.
//
// One goroutine reads the client's messages in order. A notification replaces the session's state, which is a value
// that never changes. A request takes the state of its moment to a goroutine of its own. So a request sees all
// the edits before it and none after it, and waits for no other work.
//
// Each new state also starts a round of diagnostics, which ends the round before it (publisher.go).
// All that the server sends passes through a queue, so a client that is not reading holds nothing up (outbox.go).
package lsp
