package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// guardRepeatedFlags makes sure that no flag of a command drops a value in silence when it is given twice.
func guardRepeatedFlags(command *cobra.Command) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, collects := flag.Value.(pflag.SliceValue); !collects {
			flag.Value = &singleValue{Value: flag.Value, flag: flag}
		}
	})
}

// singleValue wraps the value of a flag that holds only one.
type singleValue struct {
	pflag.Value
	flag *pflag.Flag
}

func (s *singleValue) Set(text string) error {
	// The values are compared as the flag prints them, so that 1000 and 1e3 are the same length.
	earlier := s.String()
	if err := s.Value.Set(text); err != nil {
		return err
	}
	if !s.flag.Changed || s.String() == earlier {
		return nil
	}
	if !s.lastWins() {
		return fmt.Errorf("it takes one value, and was already given %q", earlier)
	}
	notef("--%s is given more than once, so %s replaces %s", s.flag.Name, s.String(), earlier)
	return nil
}

// lastWins reports whether the flag is a number, a switch or a format, which a script customarily sets for its caller to overrule.
// Any other flag names a file or a block, and whoever gives two of those expects both to be used.
func (s *singleValue) lastWins() bool { return s.Type() != "string" }
