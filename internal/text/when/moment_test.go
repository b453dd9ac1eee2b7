package when

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestMomentsAsPeopleTypeThem(t *testing.T) {
	defer func(zone *time.Location) { time.Local = zone }(time.Local)
	time.Local = zoneByName("Europe/Berlin")
	now := time.Date(2026, 7, 2, 18, 0, 0, 0, time.Local) // a Thursday
	for want, texts := range map[string][]string{
		"07-02 14:00": {"14:00", "2pm", "2 PM", "2:00 p.m.", "today 14:00", "14:00:00"},
		"07-02 00:30": {"12:30am", "0:30"},
		"07-02 12:00": {"12pm", "noon"},
		"07-02 18:00": {"now"},
		"06-29 09:05": {"monday 9:05", "June 29, 9:05am"},
		"03-29 14:00": {"2026-3-29 2pm"}, // the clocks changed that night
		"07-01 14:00": {
			"yesterday 14:00", "Yesterday at 2pm", "2pm yesterday", "어제 14:00", "2026-07-01 14:00", "2026-07-01T14:00",
			"2026-07-01T12:00:00Z", "2026-07-01T21:00:00+09:00", "2026-07-01 21:00:00 +0900", "2026-07-01T12:00Z",
		},
		"07-01 00:00": {"2026-07-01", "yesterday"},
	} {
		for _, text := range texts {
			got, err := ParseMoment(text, now)
			assert.NoError(t, err, text)
			assert.Equal(t, "2026-"+want, got.Format("2006-01-02 15:04"), text)
			assert.Equal(t, want == "07-01 00:00", got.DayOnly, text)
		}
	}
	for _, text := range []string{"", "14", "25:00", "14pm", "14:60", "2026-02-30", "07/01/2026", "last week", "yesterday 14", "yesterday or so", "14:00 15:00"} {
		_, err := ParseMoment(text, now)
		assert.ErrorContains(t, err, "'yesterday 14:00'", text)
	}
}
