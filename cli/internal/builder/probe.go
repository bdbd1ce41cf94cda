package builder

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
)

// ProbeCommand is the hidden command of a new binary that calls [AnswerProbe] with its one argument.
// A binary may build one of another version, so neither the command nor its answer may ever change.
const ProbeCommand = "__plugins"

// AnswerProbe writes the packages that have registered something. They go to a file, since a plugin may print as it starts.
func AnswerProbe(file string, plugins []string) error {
	answer, err := json.Marshal(plugins)
	if err != nil {
		return err
	}
	return os.WriteFile(file, answer, 0o600)
}

// checkRegistrations starts the binary, and returns an error unless each plugin has
// registered something, itself or through what it imports.
func checkRegistrations(ctx context.Context, binary string, plugins []Plugin, packages packageSet) error {
	registrants, err := probe(ctx, binary)
	if err != nil {
		return err
	}
	var errs []error
	for _, plugin := range plugins {
		isOfPlugin := func(pkg string) bool {
			return pkg == plugin.Package || slices.Contains(packages[plugin.Package].Deps, pkg)
		}
		if !slices.ContainsFunc(registrants, isOfPlugin) {
			errs = append(errs, fmt.Errorf("the plugin %s registers nothing: no component, function or registry\n"+
				"if a package inside it does, name that package", plugin.Package))
		}
	}
	return errors.Join(errs...)
}

// panicLabel is what the runtime puts before the message of a panic. A name that is taken is no crash to its reader.
var panicLabel = regexp.MustCompile(`(?m)^panic: `)

// probe starts the binary, and returns the packages that have registered something in it.
func probe(ctx context.Context, binary string) (registrants []string, err error) {
	const failure = "the binary does not start with these plugins:"
	file := binary + ".json"
	command := exec.CommandContext(ctx, binary, ProbeCommand, file)
	command.Env = append(command.Environ(), "GOTRACEBACK=none") // A panic then prints its message and no stack.
	if _, err := output(command); err != nil {
		return nil, errors.New(failure + "\n" + panicLabel.ReplaceAllString(err.Error(), ""))
	}
	answer, err := os.ReadFile(file)
	if err != nil {
		return nil, errors.New(failure + " one of them ends the program")
	}
	err = json.Unmarshal(answer, &registrants)
	return registrants, err
}
