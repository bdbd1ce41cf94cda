package serve

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/regimen/regimen/internal/catalog"
)

// protocol is the version of the methods as a whole. It rises when a released client would misread a reply.
const protocol = 2

// session is all that one client has loaded.
type session struct {
	version    string
	configs    map[int64]*loaded
	lastHandle int64
	// declared is the set that was last made, from the text declarations.
	declared     *catalog.Set
	declarations string
}

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
}

// reply has its fields in the order that clients rely on.
type reply struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *replyError     `json:"error,omitempty"`
}

// Serve answers the requests of in until it ends, and then closes the configs that are left.
func Serve(in io.Reader, out io.Writer, version string) error {
	s := &session{version: version, configs: map[int64]*loaded{}}
	err := s.answerAll(in, out)
	for _, c := range s.configs {
		err = errors.Join(err, c.close())
	}
	return err
}

func (s *session) answerAll(in io.Reader, out io.Writer) error {
	// A plugin may have printed part of a line when the program started.
	if _, err := io.WriteString(out, "\n"); err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	for line := range readAhead(in) {
		answer := s.answer(line)
		if answer == nil {
			continue
		}
		if err := encoder.Encode(answer); err != nil {
			return err
		}
	}
	return nil
}

// readAhead yields the lines of in that are not blank. It goes on reading while a reply is written, since a
// client that gave up a call with a long reply may send a long request before it reads again.
func readAhead(in io.Reader) <-chan []byte {
	const mostWaiting = 1024
	lines := make(chan []byte, mostWaiting)
	go func() {
		defer close(lines)
		reader := bufio.NewReaderSize(in, 64<<10)
		for {
			line, err := reader.ReadBytes('\n')
			if len(bytes.TrimSpace(line)) > 0 {
				lines <- line
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}

// answer returns the reply to a line, or nil if the line is a notification.
func (s *session) answer(line []byte) *reply {
	r := request{Params: json.RawMessage("{}")}
	if err := json.Unmarshal(line, &r); err != nil {
		err = withKind(kindProtocol, fmt.Errorf("the line is no request: %w", err))
		return &reply{JSONRPC: "2.0", Error: replyErrorOf(err)}
	}
	result, err := s.call(r)
	switch {
	case r.ID == nil:
		return nil
	case err != nil:
		return &reply{JSONRPC: "2.0", ID: r.ID, Error: replyErrorOf(err)}
	}
	return &reply{JSONRPC: "2.0", ID: r.ID, Result: result}
}

func (s *session) call(r request) (encoded json.RawMessage, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = withKind(kindPanic, fmt.Errorf("a component, or regimen itself, panicked: %v", cause))
		}
	}()
	run := methods[r.Method]
	if run == nil {
		err = fmt.Errorf("regimen %s has no method %q, and may be too old for its caller", s.version, r.Method)
		return nil, withKind(kindProtocol, err)
	}
	result, err := run(s, r.Params)
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}
