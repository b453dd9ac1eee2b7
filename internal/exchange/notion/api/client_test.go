package api

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/exchange/notion/notiontest"
	"github.com/git-diary/git-diary/internal/system/web"
)

// waitsFor returns how long a client waits while its first requests meet a fault.
func waitsFor(t *testing.T, fault notiontest.Fault, times int) (waits []time.Duration, err error) {
	t.Helper()
	server := notiontest.New(t)
	server.Fail(func(r notiontest.Request) *notiontest.Fault {
		if r.Number > times {
			return nil
		}
		return &fault
	})
	client := Client{URL: server.URL, Token: notiontest.Token, Wait: func(wait time.Duration) time.Duration {
		waits = append(waits, wait)
		return 0
	}}
	err = client.Get(t.Context(), "/users/me", nil)
	return waits, err
}

func TestWhichFailuresAreRetried(t *testing.T) {
	t.Parallel()
	for _, status := range []int{0, 409, 429, 500, 502, 503, 504, 529} {
		waits, err := waitsFor(t, notiontest.Fault{Status: status}, 2)
		require.NoError(t, err, status)
		assert.Len(t, waits, 2, status)
	}
	for _, status := range []int{400, 401, 403, 404} {
		waits, err := waitsFor(t, notiontest.Fault{Status: status}, 1)
		assert.True(t, HasStatus(err, status), err)
		assert.Empty(t, waits, status)
	}
}

func TestRetryAfter(t *testing.T) {
	t.Parallel()
	waits, err := waitsFor(t, notiontest.Fault{Status: 429, RetryAfter: "7"}, 1)
	require.NoError(t, err)
	assert.Equal(t, []time.Duration{7 * time.Second}, waits)

	soon := time.Now().Add(55 * time.Second).UTC().Format(http.TimeFormat)
	waits, err = waitsFor(t, notiontest.Fault{Status: 429, RetryAfter: soon}, 1)
	require.NoError(t, err)
	assert.Greater(t, waits[0], 2*time.Second, "longer than the first wait without the header")

	waits, err = waitsFor(t, notiontest.Fault{Status: 429, RetryAfter: "3600"}, 1)
	require.ErrorContains(t, err, "try again in 1h0m0s")
	assert.Empty(t, waits)
}

func TestWaitsGrowAndEnd(t *testing.T) {
	t.Parallel()
	waits, err := waitsFor(t, notiontest.Fault{Status: 503, RetryAfter: "whenever"}, 99)
	require.ErrorContains(t, err, "503 service_unavailable")
	assert.Len(t, waits, web.Tries-1)
	assert.IsIncreasing(t, waits)
}

func TestTextIsCountedInUTF16(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "a😀", Cut("a😀", 3))
	assert.Equal(t, "a…", Cut("a😀b", 3))
	assert.Len(t, RichText(strings.Repeat("😀", 1001)), 2)
	assert.Equal(t, "a- b", OptionName(" a,\n b "))
}
