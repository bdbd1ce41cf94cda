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
func checkRegistrations(ctx context.Context, binary string, request Request, packages packageSet) error {
	file := binary + ".json"
	if err := start(ctx, binary, ProbeCommand, file); err != nil {
		if start(ctx, binary, "--version") != nil {
			return err
		}
		request.Note("that regimen is too old to tell whether each plugin registers something")
		return nil
	}
	registrants, err := readAnswer(file)
	if err != nil {
		return err
	}
	var errs []error
	for _, plugin := range request.Plugins {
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

func start(ctx context.Context, binary string, args ...string) error {
	command := exec.CommandContext(ctx, binary, args...)
	command.Env = append(command.Environ(), "GOTRACEBACK=none") // A panic then prints its message and no stack.
	if _, err := output(command); err != nil {
		return fmt.Errorf("the binary does not start with these plugins:\n%s", panicLabel.ReplaceAllString(err.Error(), ""))
	}
	return nil
}

func readAnswer(file string) (registrants []string, err error) {
	answer, err := os.ReadFile(file)
	if err != nil {
		return nil, errors.New("the binary does not start with these plugins: one of them ends the program")
	}
	err = json.Unmarshal(answer, &registrants)
	return registrants, err
}
