package lsp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/regimen/regimen/internal/editor"
	"github.com/regimen/regimen/internal/wording"
)

// ErrNoShutdown is the result of a session that the client ended without asking the server to shut down.
var ErrNoShutdown = errors.New("the client left without a shutdown request")

// patience is how long a session that is ending waits for unfinished work, and then for the client to read.
const patience = 2 * time.Second

// server is one session. Only the goroutine that reads the messages uses its phase and its state.
type server struct {
	version   string
	outbox    *outbox
	publisher *publisher
	phase     phase
	state     state

	requests sync.WaitGroup
	// cancels has a context.CancelFunc for the jsonrpc2.ID of each request that is being answered.
	cancels sync.Map
}

// Serve answers one client until it asks the server to exit, or until its input ends.
func Serve(in io.Reader, out io.Writer, options editor.Options, version string) error {
	stream := jsonrpc2.NewStream(struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(in), out})
	s := &server{version: version, outbox: &outbox{stream: stream}, state: state{workspace: editor.New(options)}}
	s.publisher = newPublisher(s.outbox)
	defer waitAtMost(patience, s.outbox.close)
	defer s.finishWork()

	for {
		message, _, err := stream.Read(context.Background())
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return s.outcome()
		case errors.Is(err, jsonrpc2.ErrParse), errors.Is(err, jsonrpc2.ErrInvalidRequest):
			s.outbox.reply(jsonrpc2.ID{}, nil, err)
		case err != nil: // After a bad header, nothing tells where the next message starts.
			return fmt.Errorf("cannot read the editor's next message: %w", err)
		}
		switch message := message.(type) {
		case *jsonrpc2.Call:
			// The stream reuses the bytes of a message, and a request is answered while the next is read.
			s.request(jsonrpc2.NewCall(message.ID(), strings.Clone(message.Method()), bytes.Clone(message.Params())))
		case *jsonrpc2.Notification:
			if message.Method() == protocol.MethodExit {
				return s.outcome()
			}
			s.notification(message)
		}
	}
}

// outcome returns the result of a session that the client has ended.
func (s *server) outcome() error {
	if s.phase != shutDown {
		return ErrNoShutdown
	}
	return nil
}

func (s *server) request(call *jsonrpc2.Call) {
	refuse := func(code jsonrpc2.Code, why string) { s.outbox.reply(call.ID(), nil, jsonrpc2.NewError(code, why)) }
	query := queries[call.Method()]
	switch {
	case s.phase == shutDown:
		refuse(jsonrpc2.InvalidRequest, "the server has shut down")
	case call.Method() == protocol.MethodInitialize && s.phase == running:
		refuse(jsonrpc2.InvalidRequest, "the server is initialized already")
	case call.Method() == protocol.MethodInitialize:
		s.answer(call, func() (any, error) { return s.initialize(call.Params()) })
	case s.phase == uninitialized:
		refuse(jsonrpc2.ServerNotInitialized, "the first request must be initialize")
	case call.Method() == protocol.MethodShutdown:
		s.answer(call, s.shutdown)
	case query == nil:
		refuse(jsonrpc2.MethodNotFound, "the server has no method "+wording.Brief(call.Method()))
	default:
		s.start(call, query)
	}
}

// start answers a request in the background, from the state of this moment.
func (s *server) start(call *jsonrpc2.Call, query query) {
	now := s.state
	ctx, cancel := context.WithCancel(context.Background())
	s.cancels.Store(call.ID(), cancel)
	s.requests.Go(func() {
		defer s.cancels.Delete(call.ID())
		defer cancel()
		s.answer(call, func() (any, error) {
			result, err := query(ctx, now, call.Params())
			if ctx.Err() != nil {
				return nil, protocol.ErrRequestCancelled
			}
			return result, err
		})
	})
}

func (s *server) answer(call *jsonrpc2.Call, compute func() (any, error)) {
	var result any
	err := guard(s.outbox, func() (err error) {
		result, err = compute()
		return err
	})
	s.outbox.reply(call.ID(), result, err)
}

func (s *server) notification(message *jsonrpc2.Notification) {
	handle := s.handlers()[message.Method()]
	if handle == nil || s.phase != running {
		return
	}
	if err := guard(s.outbox, func() error { return handle(message.Params()) }); err != nil {
		s.outbox.logf("%s: %v", message.Method(), err)
	}
}

func (s *server) cancelRequest(params *protocol.CancelParams) error {
	var id jsonrpc2.ID
	switch given := params.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(given))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(given))
	}
	if cancel, isRunning := s.cancels.Load(id); isRunning {
		cancel.(context.CancelFunc)()
	}
	return nil
}

// guard turns a panic into an error, and logs where it came from.
func guard(log *outbox, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "a component, or regimen itself, panicked: %v", cause)
			log.logf("%v\n%s", err, debug.Stack())
		}
	}()
	return work()
}

// finishWork lets the requests and the diagnostics that are under way reach the client, unless they take too long.
func (s *server) finishWork() {
	waitAtMost(patience, func() {
		s.requests.Wait()
		s.publisher.wait()
	})
	s.publisher.stop()
}

func waitAtMost(limit time.Duration, wait func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}
