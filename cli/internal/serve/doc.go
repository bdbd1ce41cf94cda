// Package serve is the engine as the child process of a Python program.
//
// # Messages
//
// The protocol is JSON-RPC 2.0 on the standard streams, with one message on each line, parameters
// by name and no batches. Requests are answered one at a time, in order. Blank lines mean nothing.
//
//	→ {"jsonrpc":"2.0","id":1,"method":"hello","params":{"protocol":2}}
//	← {"jsonrpc":"2.0","id":1,"result":{"protocol":2,"version":"v1.2.0"}}
//
// A reply always starts a line, with "jsonrpc" and "id" as above. A client can therefore find its
// reply among those of calls that it gave up, and among what a plugin printed before the command began.
// A line that was cut short gets an error whose id is null, and does no other harm.
//
// The client first calls hello with its version of the protocol, and the server refuses any other than its own.
//
// A float is a JSON number that reads back exactly, or one of the strings "nan", "inf" and "-inf".
//
// An error has a kind in its data, so that no client reads its wording:
//
//	config    The config is at fault. The data has "diagnostics", whose reports the message joins.
//	state     Saved state was refused, and nothing has changed.
//	job       The job does not fit its run.
//	value     An argument cannot be used.
//	protocol  The request is malformed, or this binary is too old or too new for it.
//	panic     A component, or regimen itself, panicked.
//
// # Configs
//
// The method load returns a handle, which the other methods take as "config" until close frees it. An object has
// no handle of its own: a method names it by its key path, and each block is built once for its config.
//
// A config depends on nothing in the server's own process. The client gives the environment and the
// working directory, and gets back a snapshot of the files that were read. Loading with that snapshot gives
// the same config in any process, which is how a config survives a fork or a pickle. A pickle has no values of
// variables, so its copy tells which of them have changed, and only what depends on those is then refused.
//
// # Methods
//
// The table [methods] has them all. The structs of a method's parameters and result are its documentation.
package serve
