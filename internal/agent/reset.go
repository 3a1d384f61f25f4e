package agent

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Limit messages name zones, and slim systems have no zone files.
)

// maxReset bounds a believable reset.
const maxReset = 100 * 24 * time.Hour

const durationPart = `(\d+(?:\.\d+)?|\ban?\b)\s*(milliseconds?|ms|seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?)`

var (
	// resetCue introduces a time to come back at. Any other time in a message, such as "5-hour limit", is not one.
	resetCue = anyOf(`reset\w*|\bretry[\w-]*|\bagain\b|\bwait\b|\bavailable\b|\buntil\b|\b(?:renew|refresh|resume)s?\b|\bback\b|limit reached\|`)
	// cueFiller is what may stand between the cue and the time.
	cueFiller = anyOf(`^(?:[\s:="'\\~]|(?:in|at|on|after|for|about|approximately|around|least|time|is)\b)*`)

	epochForm     = anyOf(`^(\d{10})(?:\d{3})?\b`)
	timestampForm = anyOf(`^(\d{4}-\d\d-\d\d)(?:[T ]|\s+at\s+)(\d\d:\d\d)(:\d\d)?(?:\.\d+)?\s*(Z|UTC|GMT|[+-]\d\d:?\d\d)?`)
	httpDateForm  = anyOf(`^\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT`)
	durationForm  = anyOf(`^(?:` + durationPart + `(?:,? and |[,\s]*))+\b`)
	durationParts = anyOf(durationPart)
	numberForm    = anyOf(`^\d+(?:\.\d+)?`)
	clockForm     = anyOf(`^(?:(?P<day>today|tomorrow|mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s*)?` +
		`(?:(?P<month>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (?P<date>\d\d?)(?:st|nd|rd|th)?\b,?\s*(?:(?P<year>\d{4}),?\s*)?)?` +
		`(?:at\s+)?(?:(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::\d\d)?)?[\s\x{202f}]*(?P<half>[ap]\.?m\b\.?)?)?` +
		`\s*(?:\((?P<zone>[\w/+:-]+)\)|(?P<abbreviation>(?:UTC|GMT)(?:[+-][\d:]+)?|[PMCE][SD]?T)\b)?`)
)

// parseReset finds the time that a limit message says to come back at, or zero.
// Clock times with no zone are read in that of now.
func parseReset(text string, now time.Time) time.Time {
	for _, cue := range resetCue().FindAllStringIndex(text, -1) {
		rest := text[cue[1]:]
		rest = rest[len(cueFiller().FindString(rest)):]
		reset := parseTime(strings.ToLower(text[cue[0]:cue[1]]), rest, now)
		if !reset.IsZero() && reset.Sub(now) <= maxReset && reset.After(now) {
			return reset
		}
	}
	return time.Time{}
}

// parseTime reads the time that text starts with.
func parseTime(cue, text string, now time.Time) time.Time {
	if m := epochForm().FindStringSubmatch(text); m != nil {
		return time.Unix(int64(number(m[1])), 0)
	}
	if m := timestampForm().FindStringSubmatch(text); m != nil {
		stamp, _ := time.ParseInLocation(time.DateTime, m[1]+" "+m[2]+cmp.Or(m[3], ":00"), zoneNamed(m[4], now.Location()))
		return stamp
	}
	if date, err := http.ParseTime(httpDateForm().FindString(text)); err == nil {
		return date
	}
	if span := durationForm().FindString(text); span != "" {
		return after(now, secondsIn(span))
	}
	if bare := numberForm().FindString(text); bare != "" {
		// Only a field's name gives a bare number its unit: Retry-After, retryDelayMs, resets_in_seconds.
		switch {
		case strings.HasSuffix(cue, "ms"):
			return after(now, number(bare)/1000)
		case strings.HasSuffix(cue, "after"), strings.HasSuffix(cue, "seconds"):
			return after(now, number(bare))
		}
	}
	return parseClock(text, now)
}

var unitSeconds = map[byte]float64{'s': 1, 'm': 60, 'h': 3600, 'd': 24 * 3600, 'w': 7 * 24 * 3600}

func secondsIn(span string) (seconds float64) {
	for _, part := range durationParts().FindAllStringSubmatch(strings.ToLower(span), -1) {
		count, unit := number(part[1]), unitSeconds[part[2][0]]
		if part[1][0] == 'a' {
			count = 1
		}
		if part[2] == "ms" || strings.HasPrefix(part[2], "milli") {
			unit = 0.001
		}
		seconds += count * unit
	}
	return seconds
}

func after(now time.Time, seconds float64) time.Time {
	if seconds > maxReset.Seconds() {
		return time.Time{}
	}
	return now.Add(time.Duration(seconds * float64(time.Second)))
}

// number is 0 for a part that a message left out.
func number(digits string) float64 {
	n, _ := strconv.ParseFloat(digits, 64)
	return n
}

var (
	months   = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	weekdays = strings.Fields("sun mon tue wed thu fri sat")
)

// parseClock reads a day, a time of day or both, as their next occurrence.
func parseClock(text string, now time.Time) time.Time {
	match := clockForm().FindStringSubmatch(text) // Every part is optional, so it always matches.
	raw := func(name string) string { return match[clockForm().SubexpIndex(name)] }
	word := func(name string) string { return strings.ToLower(raw(name)) }
	num := func(name string) int { return int(number(raw(name))) }

	hour, minute := num("hour"), num("minute")
	if word("minute")+word("half")+word("month")+word("day") == "" || hour > 23 || minute > 59 {
		return time.Time{}
	}
	if half := word("half"); half != "" {
		hour %= 12
		if half[0] == 'p' {
			hour += 12
		}
	}
	now = now.In(zoneNamed(raw("zone")+raw("abbreviation"), now.Location()))
	reset := time.Date(now.Year(), now.Month(), now.Day(), hour, minute, 0, 0, now.Location())
	years, days := 0, 1 // from one occurrence to the next
	if month := slices.Index(months, word("month")); month >= 0 {
		reset = time.Date(cmp.Or(num("year"), now.Year()), time.Month(month+1), num("date"), hour, minute, 0, 0, now.Location())
		years, days = 1, 0
	} else if weekday := slices.Index(weekdays, word("day")); weekday >= 0 {
		reset, days = reset.AddDate(0, 0, (weekday-int(now.Weekday())+7)%7), 7
	} else if word("day") == "tomorrow" {
		reset = reset.AddDate(0, 0, 1)
	}
	// Messages drop the seconds, so a time that has only just passed is this one, not tomorrow's.
	if now.Sub(reset) > justPassed {
		return reset.AddDate(years, 0, days)
	}
	if !reset.After(now) {
		return now.Add(time.Minute)
	}
	return reset
}

const justPassed = 5 * time.Minute

var (
	zoneOffset = regexp.MustCompile(`^(?:Z|UTC|GMT)?(?:([+-])(\d\d?):?(\d\d)?)?$`)
	zoneOfUS   = regexp.MustCompile(`^[PMCE][SD]?T$`)
	usZones    = map[byte]string{'P': "America/Los_Angeles", 'M': "America/Denver", 'C': "America/Chicago", 'E': "America/New_York"}
)

// zoneNamed reads an offset from UTC, a US abbreviation or an IANA name.
func zoneNamed(name string, otherwise *time.Location) *time.Location {
	if name == "" {
		return otherwise
	}
	if m := zoneOffset.FindStringSubmatch(strings.ToUpper(name)); m != nil {
		return time.FixedZone(name, int(number(m[1]+m[2])*3600+number(m[1]+m[3])*60))
	}
	if zoneOfUS.MatchString(name) {
		name = usZones[name[0]]
	}
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	return otherwise
}
