package when

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	for minutes, texts := range map[time.Duration][]string{
		0:   {"0", "0m", "0:00"},
		45:  {"45m", "45 min", " 45M ", ".75h", "0:45", "45분", "2700s", "45 mins."},
		65:  {"1h05", "1h5", "1:05"},
		90:  {"1h30m", "1.5h", "1,5h", "1h30", "1h 30", "1:30", "01:30:00", "90min", "1 hour and 30 minutes", "1 hr, 30 min", "1시간 30분", "1h30m0s"},
		120: {"2 hours", "2h", "2hrs"},
		66:  {"1.1h"},
	} {
		for _, text := range texts {
			got, err := ParseDuration(text)
			assert.NoError(t, err, text)
			assert.Equal(t, minutes*time.Minute, got, text)
		}
	}
	for _, text := range []string{"", "45", "1.5", "-5m", "h", "1d", "1:75", "1:3", "1.5h30", "30m1h", "1h1h", "1,500m", "1h90", "45m30", "99999999999h", "1e3m", "soon"} {
		_, err := ParseDuration(text)
		assert.ErrorContains(t, err, "as in 45m", text)
	}
}
