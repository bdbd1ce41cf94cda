package manifest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"github.com/regimen/regimen/internal/data/glob"
	"github.com/regimen/regimen/internal/wording"
	"github.com/regimen/regimen/registry"
)

// numberedName cuts a name such as train-00001-of-00003.parquet around its two numbers.
var numberedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*\D|)(\d{1,6})([-_.]?of[-_.]?)(\d{1,6})(\D.*|)$`)
})

// series is the shards whose names differ only in their number, and in what follows their count, which may be a hash.
type series struct {
	prefix, suffix string // around the number, in the name of the first shard
	width, count   int
	found          map[int]bool
}

func (s *series) name(number int) string {
	return fmt.Sprintf("%s%0*d%s", s.prefix, s.width, number, s.suffix)
}

// seriesIn returns the series that the names belong to.
func seriesIn(names []string) (all []*series) {
	byKey := map[string]*series{}
	for _, name := range names {
		parts := numberedName().FindStringSubmatch(name)
		if parts == nil {
			continue
		}
		prefix, digits, of, countDigits, rest := parts[1], parts[2], parts[3], parts[4], parts[5]
		number, _ := strconv.Atoi(digits) // Six digits always parse.
		count, _ := strconv.Atoi(countDigits)
		if number > count {
			continue
		}
		key := prefix + "\x00" + countDigits
		if byKey[key] == nil {
			byKey[key] = &series{
				prefix: prefix, suffix: of + countDigits + rest, width: len(digits), count: count,
				found: map[int]bool{},
			}
			all = append(all, byKey[key])
		}
		byKey[key].found[number] = true
	}
	return all
}

func slashed(name string) string { return filepath.ToSlash(filepath.Clean(name)) }

// checkComplete returns an error if the matches of a pattern lack a shard of a series that the pattern asks for.
func checkComplete(pattern registry.Path, matches []string) error {
	for _, s := range seriesIn(matches) {
		exists := func(number int) bool {
			_, err := shard{path: registry.NewPath(pattern.FS(), s.name(number))}.stat()
			return s.found[number] || err == nil
		}
		// A series counts from 0 or from 1. If it has neither of the ends that would tell, either may be missing.
		first, last := 0, s.count
		if exists(0) {
			last--
		} else if exists(s.count) {
			first++
		}
		for number := first; number <= last; number++ {
			if s.found[number] || !glob.Match(slashed(pattern.String()), slashed(s.name(number))) {
				continue
			}
			which := fmt.Sprintf("%0*d", s.width, number)
			if number == 0 && last == s.count {
				which += fmt.Sprintf(" or %0*d", s.width, last)
			}
			if pattern.Label() == pattern.String() { // Otherwise the name may show a variable's value.
				which += " (" + wording.Printable(s.name(number)) + ")"
			}
			return fmt.Errorf("%s: of %d shards, number %s is missing, and its samples with it; "+
				"to read only some shards, list them or narrow the pattern", pattern.Label(), s.count, which)
		}
	}
	return nil
}
