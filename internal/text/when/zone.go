package when

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files
)

// ParseZone reads a time zone that the user has typed: what [ParseTZ] takes, or an offset such as 9, -8 or +05:30.
func ParseZone(text string) (*time.Location, error) {
	if part := regexp.MustCompile(`^([+-]?)(0?\d|1[0-4])(?::?([0-5]\d))?$`).FindStringSubmatch(text); part != nil {
		offset, err := time.ParseDuration(part[1] + part[2] + "h0" + part[3] + "m")
		return time.FixedZone("", int(offset.Seconds())), err
	}
	if part := regexp.MustCompile(`^(?i:UTC|GMT)([+-]0?[1-9][\d:]*)$`).FindStringSubmatch(text); part != nil {
		return nil, fmt.Errorf("that is east of Greenwich to some and west to others: use an offset such as %s, or a zone such as Asia/Seoul", part[1])
	}
	if text == "Local" {
		return time.Local, nil
	}
	zone, err := ParseTZ(text)
	if err != nil {
		return nil, errors.New("use a zone such as Asia/Seoul, an offset such as +05:30, or a rule such as KST-9")
	}
	return zone, nil
}

// ParseTZ reads the variable TZ as the C library does: the name or path of a zone's file, or else a POSIX rule.
// What that library would take for UTC because it does not understand it is an error.
func ParseTZ(tz string) (*time.Location, error) {
	name := strings.TrimPrefix(tz, ":")
	if slices.Contains([]string{"", "UTC", "GMT", "Z"}, strings.ToUpper(name)) {
		return time.UTC, nil
	}
	for _, read := range []func(string) *time.Location{zoneInFile, zoneByName, zoneByRule} {
		if zone := read(name); zone != nil {
			return zone, nil
		}
	}
	return nil, errors.New("use a zone such as Asia/Seoul, or a rule such as KST-9")
}

func zoneInFile(path string) *time.Location {
	const largest = 1 << 20
	if !filepath.IsAbs(path) {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil && path == "/etc/localtime" {
		return time.UTC // the zone of a machine that has none
	}
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, _ := os.ReadFile(path) // then it is no zone
	zone, _ := time.LoadLocationFromTZData(path, data)
	return zone
}

func zoneByName(name string) *time.Location {
	if name == "Local" { // a name to Go alone
		return nil
	}
	zone, _ := time.LoadLocation(name)
	return zone
}

// zoneByRule has package time follow a rule, as the footer of a zone file (RFC 8536) without transitions.
func zoneByRule(rule string) *time.Location {
	// Package time takes nearly any text for an abbreviation, and so a misspelt Etc/GMT+15 for a rule.
	const abbreviation = `(<[A-Za-z\d+-]{3,}>|[A-Za-z]{3,})`
	if !regexp.MustCompile(`^` + abbreviation + `[\d:+-]+(` + abbreviation + `[\d:+-]*(,.+)?)?$`).MatchString(rule) {
		return nil
	}
	const unread = "?" // the file's own abbreviation, which shows if the footer does not parse
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(block, 1)                     // local time types
	block = binary.BigEndian.AppendUint32(block, uint32(len(unread)+1)) // bytes of abbreviations
	block = append(block, "\x00\x00\x00\x00\x00\x00"+unread+"\x00"...)
	zone, err := time.LoadLocationFromTZData(rule, slices.Concat(block, block, []byte("\n"+rule+"\n")))
	if err != nil {
		return nil
	}
	for _, month := range []time.Month{time.January, time.July} {
		name, offset := date(2001, month, 1).In(zone).Zone()
		if name == unread || max(offset, -offset) >= 24*60*60 {
			return nil
		}
	}
	return zone
}
