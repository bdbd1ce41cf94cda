package lsp

import (
	"context"
	"fmt"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// outbox writes messages in the order in which it got them. None of its methods waits for the client.
type outbox struct {
	stream   jsonrpc2.Stream
	lastID   atomic.Int64
	lastTurn atomic.Value // a chan struct{} that is closed when the last step that was queued is over
	isClosed bool         // only the step whose turn it is uses it
}

func (o *outbox) reply(id jsonrpc2.ID, result any, err error) {
	var encoded []byte
	if err == nil {
		encoded, err = protocol.Marshal(result)
	}
	o.send(jsonrpc2.NewResponse(id, encoded, err))
}

func (o *outbox) notify(method string, params any) {
	o.send(jsonrpc2.NewNotification(method, encode(params)))
}

// ask sends a request whose answer does not matter.
func (o *outbox) ask(method string, params any) {
	id := jsonrpc2.NewNumberID(o.lastID.Add(1))
	o.send(jsonrpc2.NewCall(id, method, encode(params)))
}

// logf adds an error to the editor's log of the server.
func (o *outbox) logf(format string, args ...any) {
	o.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{
		Type:    protocol.MessageTypeError,
		Message: fmt.Sprintf(format, args...),
	})
}

// encode returns a value of the protocol as JSON, or nothing for nil.
func encode(value any) []byte {
	if value == nil {
		return nil
	}
	encoded, err := protocol.Marshal(value)
	if err != nil {
		panic(err) // The protocol's own types can all be encoded.
	}
	return encoded
}

func (o *outbox) send(message jsonrpc2.Message) {
	o.inTurn(func() {
		if !o.isClosed {
			// If the client is gone, the end of its input ends the session.
			_, _ = o.stream.Write(context.Background(), message)
		}
	})
}

// close refuses further messages, and waits until those in the queue are written.
func (o *outbox) close() { <-o.inTurn(func() { o.isClosed = true }) }

// inTurn runs a step in the background, after all the steps that were queued before it.
func (o *outbox) inTurn(step func()) <-chan struct{} {
	done := make(chan struct{})
	previous, hasPrevious := o.lastTurn.Swap(done).(chan struct{})
	go func() {
		defer close(done)
		if hasPrevious {
			<-previous
		}
		step()
	}()
	return done
}
