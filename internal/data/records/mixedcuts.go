package records

import (
	"fmt"
	"math"
	"strconv"
)

// durationField is the field that Lhotse writes for every kind of cut but a mixed one.
const durationField = "duration"

// maxMixDepth is how deep mixed cuts may lie within each other. Each level scans the levels below it again.
const maxMixDepth = 32

// roundSeconds rounds a sum or a difference of times to eight decimals, as Lhotse does.
// Without it, the time from 0.1 to 0.4 would be longer than 0.3, and a limit of 0.3 would leave that sample out.
func roundSeconds(seconds float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(seconds, 'f', 8, 64), 64) // Any float that was printed parses.
	return rounded
}

// pick returns the text at each of the paths of a valid JSON value, or nil where there is none.
func pick(value []byte, paths ...[]string) [][]byte {
	var s scanner
	s.want(paths)
	_, _ = s.scan(value) // It has been scanned once.
	return s.picked
}

// mixedTracks returns the array of tracks if a record is a Lhotse MixedCut that states no duration, and otherwise nil.
func mixedTracks(record []byte) []byte {
	found := pick(record, []string{durationField}, []string{"type"}, []string{"tracks"}, []string{"tracks", "0", "cut"})
	duration, kind, tracks, firstCut := found[0], found[1], found[2], found[3]
	isMixed := string(kind) == `"MixedCut"` || (kind == nil && firstCut != nil)
	if duration != nil || !isMixed || !isArray(tracks) {
		return nil
	}
	return tracks
}

// mixedDuration returns when the last of the tracks ends. The path leads to the tracks, and names them in errors.
func (r *reader) mixedDuration(tracks []byte, path string, line, depth int) (float64, error) {
	if depth == maxMixDepth {
		return 0, fieldError(line, "tracks", "mixed cuts are nested deeper than the limit of %d", maxMixDepth)
	}
	count := 0
	latest := 0.0
	for track := range itemsOf(tracks) {
		end, err := r.trackEnd(track, fmt.Sprintf("%s.%d", path, count), line, depth)
		if err != nil {
			return 0, err
		}
		latest = math.Max(latest, end)
		count++
	}
	if count == 0 {
		return 0, fieldError(line, path, "the mixed cut has no tracks, and so no duration")
	}
	return roundSeconds(latest), nil
}

// trackEnd returns the offset of a track, which is 0 if it is left out, plus the duration of its cut.
func (r *reader) trackEnd(track []byte, path string, line, depth int) (_ float64, err error) {
	found := pick(track, []string{"offset"}, []string{"cut"}, []string{"cut", durationField})
	offsetText, cut, durationText := found[0], found[1], found[2]
	seconds := func(field string, text []byte) (float64, error) {
		c := column{name: path + "." + field, check: r.Check, pointIsDecimal: true}
		return c.parse(text, line)
	}
	var offset, duration float64
	if offsetText != nil {
		offset, err = seconds("offset", offsetText)
		if err != nil {
			return 0, err
		}
	}
	var innerTracks []byte
	if durationText == nil {
		innerTracks = mixedTracks(cut)
	}
	if innerTracks != nil {
		duration, err = r.mixedDuration(innerTracks, path+".cut.tracks", line, depth+1)
	} else {
		duration, err = seconds("cut."+durationField, durationText)
	}
	return offset + duration, err
}
