package lsp

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// outbox writes messages in the order in which it got them. None of its methods waits for the client.
type outbox struct {
	out     io.Writer
	lastID  atomic.Int64
	writing sync.WaitGroup

	mu        sync.Mutex
	queue     []byte
	isWriting bool
	isClosed  bool
}

func (o *outbox) reply(id jsonrpc2.ID, result any, err error) {
	var encoded []byte
	if err == nil {
		encoded, err = protocol.Marshal(result)
	}
	o.send(jsonrpc2.AppendResponse(nil, id, encoded, err))
}

func (o *outbox) notify(method string, params any) {
	o.send(jsonrpc2.AppendNotification(nil, method, encode(params)))
}

// ask sends a request whose answer does not matter.
func (o *outbox) ask(method string, params any) {
	id := jsonrpc2.NewNumberID(o.lastID.Add(1))
	o.send(jsonrpc2.AppendCall(nil, id, method, encode(params)))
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

func (o *outbox) send(body []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.isClosed {
		return
	}
	o.queue = fmt.Appendf(o.queue, "Content-Length: %d\r\n\r\n%s", len(body), body)
	if !o.isWriting {
		o.isWriting = true
		o.writing.Go(o.drain)
	}
}

func (o *outbox) drain() {
	for frames := o.take(); frames != nil; frames = o.take() {
		_, _ = o.out.Write(frames) // If the client is gone, the end of its input ends the session.
	}
}

// take empties the queue. If it is empty already, the caller must stop writing.
func (o *outbox) take() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	frames := o.queue
	o.queue = nil
	o.isWriting = frames != nil
	return frames
}

// close refuses further messages, and waits until those in the queue are written.
func (o *outbox) close() {
	o.mu.Lock()
	o.isClosed = true
	o.mu.Unlock()
	o.writing.Wait()
}
