package cli

import (
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/regimen/regimen/cli/internal/identity"
	"github.com/regimen/regimen/internal/catalog"
)

// self returns the running binary. It is first called in [Main], by when every plugin has registered.
var self = sync.OnceValue(func() identity.Binary {
	binary := identity.Binary{Plugins: catalog.Plugins()}
	binary.Info, _ = debug.ReadBuildInfo()
	if len(os.Args) > 0 {
		binary.Program = os.Args[0]
	}
	return binary
})

func version() string { return self().Version() }

// goByOwnName puts the root's name in place of the stock binary's, wherever the help shows a command to type.
func goByOwnName(root *cobra.Command) {
	if root.Name() == identity.StockName {
		return
	}
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	call := regexp.MustCompile("(^|[\\s(`])" + identity.StockName + " (" + strings.Join(names, "|") + `)\b`)
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		for _, text := range []*string{&command.Example, &command.Long} {
			*text = call.ReplaceAllString(*text, "${1}"+root.Name()+" ${2}")
		}
	}
	if fish, _, err := root.Find([]string{"completion", "fish"}); err == nil {
		fish.RunE = printFishCompletion
	}
}

// printFishCompletion mends cobra's script, which names its variables after the program. Fish allows no dot in those.
func printFishCompletion(command *cobra.Command, _ []string) error {
	bare, _ := command.Flags().GetBool("no-descriptions") // It is false if cobra offers no such flag.
	var script strings.Builder
	err := command.Root().GenFishCompletion(&script, !bare)
	prefix := "__" + strings.ReplaceAll(command.Root().Name(), "-", "_") + "_"
	return printResult(command, strings.ReplaceAll(script.String(), prefix, strings.ReplaceAll(prefix, ".", "_")), err)
}
