package serve

import "encoding/json"

// methods is the table of all methods, by name. Each file adds its own in an init function.
var methods = map[string]func(*session, json.RawMessage) (any, error){}

// method adds a method whose parameters fill a P, and whose result is sent as JSON.
func method[P, R any](name string, run func(*session, P) (R, error)) {
	if methods[name] != nil {
		panic("serve: two methods are named " + name)
	}
	methods[name] = func(s *session, raw json.RawMessage) (any, error) {
		params, err := decodeParams[P](raw)
		if err != nil {
			return nil, err
		}
		return run(s, params)
	}
}

// configMethod adds a method of one config. Its handle is the parameter "config", which P need not have.
func configMethod[P, R any](name string, run func(*loaded, P) (R, error)) {
	method(name, func(s *session, raw json.RawMessage) (any, error) {
		handle, err := decodeParams[handleParams](raw)
		if err != nil {
			return nil, err
		}
		c, err := s.config(handle.Config)
		if err != nil {
			return nil, err
		}
		params, err := decodeParams[P](raw)
		if err != nil {
			return nil, err
		}
		return run(c, params)
	})
}

func decodeParams[P any](raw json.RawMessage) (params P, err error) {
	if raw == nil {
		return params, nil
	}
	if err := json.Unmarshal(raw, &params); err != nil {
		return params, &kindError{kind: kindValue, code: codeBadParams, err: err}
	}
	return params, nil
}

// nothing is the parameters, or the result, of a method that has none.
type nothing struct{}

// pathParams names a value or an object of a config.
type pathParams struct {
	Path string `json:"path"`
}

func init() { method("hello", hello) }

type greeting struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
}

func hello(s *session, client greeting) (greeting, error) {
	if client.Protocol != protocol {
		return greeting{}, protocolErrorf(codeBadParams, "regimen %s speaks protocol %d, and its caller speaks %d", s.version, protocol, client.Protocol)
	}
	return greeting{Protocol: protocol, Version: s.version}, nil
}
