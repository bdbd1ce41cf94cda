package docs_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/regimen/regimen/internal/testenv"
)

const commandsHead = `# Commands

<!-- Generated from the commands' own help by "go test ./docs -update". -->

Every command, with its flags. [The commands' output](command-details.md) has their formats, their statuses and their limits.
`

func TestThePageOfCommandsIsCurrent(t *testing.T) {
	s, page := newSandbox(t, testenv.Binary(t)), commandsHead
	commands := regexp.MustCompile(`(?m)^  ([a-z]+) +[A-Z]`).FindAllStringSubmatch(s.run("regimen --help"), -1)
	require.NotEmpty(t, commands)
	for _, command := range commands {
		if name := command[1]; name != "help" {
			page += fmt.Sprintf("\n## %s\n\n```text\n%s```\n", name, s.run("regimen help "+name))
		}
	}
	current(t, "reference/commands.md", page)
}
