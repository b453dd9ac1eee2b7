package when

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTZIsReadAsTheCLibraryReadsIt(t *testing.T) {
	offsets := map[string]string{ // in January and July
		"":                             "+00:00 +00:00",
		"utc":                          "+00:00 +00:00",
		":Asia/Seoul":                  "+09:00 +09:00",
		"KST-9":                        "+09:00 +09:00",
		"IST-5:30":                     "+05:30 +05:30",
		"<+03>-3":                      "+03:00 +03:00",
		"UTC+3":                        "-03:00 -03:00",
		"EST5EDT":                      "-05:00 -04:00",
		"CET-1CEST,M3.5.0,M10.5.0/3":   "+01:00 +02:00",
		"AEST-10AEDT,M10.1.0,M4.1.0/3": "+11:00 +10:00",
	}
	const file = "/usr/share/zoneinfo/Europe/Berlin"
	if _, err := os.Stat(file); err == nil {
		offsets[file], offsets[":"+file] = "+01:00 +02:00", "+01:00 +02:00"
	}
	for tz, want := range offsets {
		zone, err := ParseTZ(tz)
		require.NoError(t, err, tz)
		assert.Equal(t, want, date(2026, 1, 15).In(zone).Format("-07:00 ")+date(2026, 7, 15).In(zone).Format("-07:00"), tz)
	}
	for _, tz := range []string{"Asia/Soeul", "+09:00", "9", "KST", "Local", "Etc/GMT+15", "GMT+0100", "CET-1CEST,M3.5.0", "CET-1CEST,M13.5.0,M10.5.0", "KST-9 ", "Asia", "/nowhere", os.DevNull} {
		_, err := ParseTZ(tz)
		assert.ErrorContains(t, err, "Asia/Seoul", tz)
	}
}

func TestATypedZoneMayBeAnOffset(t *testing.T) {
	for text, want := range map[string]string{"9": "+09:00", "-8": "-08:00", "+05:30": "+05:30", "KST-9": "+09:00", "Asia/Seoul": "+09:00", "GMT+0": "+00:00"} {
		zone, err := ParseZone(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, date(2026, 1, 15).In(zone).Format("-07:00"), text)
	}
	_, err := ParseZone("UTC+9")
	assert.ErrorContains(t, err, "such as +9")
}

func TestDaysFollowARule(t *testing.T) {
	defer func(zone *time.Location) { time.Local = zone }(time.Local)
	for name, rule := range map[string]string{"Europe/Berlin": "CET-1CEST,M3.5.0,M10.5.0/3", "America/Havana": "CST5CDT,M3.2.0/0,M11.1.0/1"} {
		byName, byRule := zoneByName(name), zoneByRule(rule)
		for day := range 3 * 366 {
			time.Local = byName
			want := Day(2023, 1, day)
			time.Local = byRule
			require.Equal(t, want.UTC(), Day(2023, 1, day).UTC(), rule)
		}
	}
}
