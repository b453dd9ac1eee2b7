package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func dashboardServe(t *testing.T, m sandbox.Machine, flags ...string) *url.URL {
	t.Helper()
	cmd := m.Command("git-diary", append([]string{"dashboard", "--serve", "--port", "0", "--no-open"}, flags...)...)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	address, err := url.Parse(strings.TrimSpace(line))
	require.NoError(t, err)
	return address
}

// dashboardView goes to a view of the open page, and waits until it is drawn.
func dashboardView(b *browser, route string) {
	b.t.Helper()
	name, _, _ := strings.Cut(route, "?")
	b.eval("location.hash = %q", "#/"+route)
	b.until(`document.querySelector('main[data-view=%q]:not([aria-busy])')`, name)
}

func dashboardQuiet(t *testing.T, b *browser, own string) {
	t.Helper()
	complaints, requests := b.seen()
	assert.Empty(t, complaints)
	require.NotEmpty(t, requests)
	for _, request := range requests {
		assert.True(t, strings.HasPrefix(request, own) || strings.HasPrefix(request, "data:"), request)
	}
}

func dashboardRoutes(e *entry.Entry) []string {
	return []string{
		"overview", "timeline", "sessions", "session?id=" + url.QueryEscape(e.Session), "entry?id=" + e.ID, "search?q=" + strings.Fields(e.Prompts[0])[1],
		"files", "tasks", "journal", "reports", "trust",
	}
}

func TestTheDashboardLeadsFromAYearToAnEntry(t *testing.T) {
	t.Parallel()
	m, b, entries := newUser(t, "Alice"), newBrowser(t), showcase(1, 40)
	address := dashboardServe(t, m)
	b.do(chromedp.Navigate(address.String()))
	b.shows("git diary backfill")
	showcaseImport(t, m, entries...)
	b.until(`document.querySelector("[data-total=entries]")?.value == %d`, len(entries))

	totals, last := jsonValue[index.Totals](t, m.Diary("stats", "--json")), entries[len(entries)-1]
	for _, page := range []string{"file://" + m.Diary("dashboard", "--no-open"), address.String()} {
		b.do(chromedp.Navigate(page))
		for name, want := range map[string]any{
			"entries": totals.Entries, "sessions": totals.Sessions, "days": totals.Days, "commits": totals.Commits, "files": totals.Files,
			"lines_added": totals.LinesAdded, "lines_removed": totals.LinesRemoved, "tokens": totals.Tokens.Total(),
		} {
			b.until(`document.querySelector("[data-total=%s]")?.value == %d`, name, want)
		}
		b.click(fmt.Sprintf(`a[data-day="%s"]`, last.Time.Format(time.DateOnly)))
		b.click(fmt.Sprintf(`a.row[href*="%s"]`, last.ID))
		b.until(`document.querySelector("h1").innerText == %q`, last.Prompts[0])
		b.shows(last.Session) // in the command that resumes it
		b.eval("history.back()")
		b.until(`document.querySelector("main[data-view=timeline]") && location.hash.includes("from=")`)

		dashboardView(b, "overview")
		b.click(`.bars a[href*="project=billing"]`)
		b.until(`document.querySelectorAll("a.row").length == %d`, totals.Projects["billing"])
		dashboardView(b, "overview")
		b.eval(`document.body.dispatchEvent(new KeyboardEvent("keydown", {key: "/", bubbles: true}))`)
		b.do(chromedp.KeyEvent("backof"))
		b.until(`document.querySelector("a.row mark")?.innerText.startsWith("backof")`)
	}
	dashboardView(b, "timeline")
	m.Diary("write", "-m", "Written while the page is open")
	b.shows("Written while the page is open")
	dashboardView(b, "trust")
	b.shows("intact")
	complaints, _ := b.seen()
	assert.Empty(t, complaints)
}

func TestNoEntryRunsOrLoadsAnythingInTheDashboard(t *testing.T) {
	t.Parallel()
	m, hostile, journal := newUser(t, "Alice", "--encrypt"), showcaseHostile(time.Now()), showcaseHostile(time.Now())
	journal.Kind = entry.KindJournal
	showcaseImport(t, m, hostile, journal,
		&entry.Entry{ID: entry.NewID(), Kind: entry.KindReflection, Time: time.Now(), Text: "Unshared thought", Fields: map[string]any{"private": true}})
	saved := m.TryDiary("dashboard", "-o", "page.html")
	assert.Contains(t, saved.Stderr, "page.html is not")
	assert.NotContains(t, m.Read("page.html"), "Unshared")
	address := dashboardServe(t, m)
	for page, own := range map[string]string{address.String(): "http://" + address.Host, "file://" + m.Path("page.html"): "file://" + m.Path("page.html")} {
		b := newBrowser(t)
		b.do(chromedp.Navigate(page))
		for _, route := range dashboardRoutes(hostile) {
			dashboardView(b, route)
			assert.Equal(t, "undefined,0", b.eval(`[typeof planted, document.querySelectorAll('main img, main script, a[href^=javascript]').length]`), route)
			assert.NotContains(t, b.eval("document.body.innerText"), "Unshared")
		}
		dashboardView(b, "entry?id="+hostile.ID)
		b.shows(`<script>window.planted=1</script>`)
		dashboardQuiet(t, b, own)
	}
}

func TestEachViewFitsAPhoneAndADesk(t *testing.T) {
	t.Parallel()
	m, b, entries := newUser(t, "Alice"), newBrowser(t), showcase(7, 365)
	last := entries[len(entries)-1]
	showcaseImport(t, m, append(entries, &entry.Entry{
		ID: entry.NewID(), Kind: entry.KindJournal, Time: last.Time.Add(-24 * time.Hour), Project: "shop", Title: "Coupons, and half a cent",
		Text: "I came in wanting coupons done by lunch, and spent an hour on half a cent.\n\nRounding once, on the total, settled it.",
	})...)
	address := dashboardServe(t, m)
	b.do(chromedp.Navigate(address.String()))
	for _, width := range []int64{1280, 390} {
		for _, scheme := range []string{"light", "dark"} {
			b.look(width, scheme)
			for _, route := range dashboardRoutes(last) {
				dashboardView(b, route)
				b.until("document.documentElement.scrollWidth <= %d", width)
				name, _, _ := strings.Cut(route, "?")
				b.picture(fmt.Sprintf("%s-%d-%s", name, width, scheme))
			}
		}
	}
	dashboardView(b, "timeline")
	assert.Less(t, len(strings.Fields(b.eval(`"x ".repeat(document.querySelectorAll("a.row").length)`))), len(entries)/2, "a page loads a part")
	b.eval(`[...document.querySelectorAll("button")].find((button) => button.innerText == "한국어").click()`)
	b.shows("타임라인")
	dashboardQuiet(t, b, "http://"+address.Host)
}

func TestTheDashboardAnswersOnlyItsOwnPage(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	m.Diary("write", "-m", "Coupons")
	address := dashboardServe(t, m)
	assert.Equal(t, "127.0.0.1", address.Hostname())
	ask := func(change func(*http.Request)) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address.Host+"/api/timeline?"+address.RawQuery, nil)
		require.NoError(t, err)
		change(request)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, string(body)
	}
	_, body := ask(func(*http.Request) {})
	assert.Contains(t, body, "Coupons")
	for _, c := range []struct {
		status int
		change func(*http.Request)
	}{
		{http.StatusForbidden, func(r *http.Request) { r.URL.RawQuery = "" }},
		{http.StatusForbidden, func(r *http.Request) { r.URL.RawQuery += "x" }},
		{http.StatusForbidden, func(r *http.Request) { r.Host = "rebound.example" }},
		{http.StatusForbidden, func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:1") }},
		{http.StatusMethodNotAllowed, func(r *http.Request) { r.Method = http.MethodPost }},
		{http.StatusBadRequest, func(r *http.Request) { r.URL.RawQuery += "&from=soon" }},
	} {
		status, body := ask(c.change)
		assert.Equal(t, c.status, status)
		assert.NotContains(t, body, "Coupons")
	}
	busy := m.TryDiary("dashboard", "--serve", "--port", address.Port())
	assert.Equal(t, 1, busy.Exit)
	assert.Contains(t, busy.Stderr, "is busy")
	assert.NotContains(t, m.Diary("dashboard", "-o", "-", "--project", "other"), "Coupons")
}
