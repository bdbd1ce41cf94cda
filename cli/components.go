package cli

import _ "github.com/regimen/regimen/sweeps" // Every command knows the kinds of sweep.
