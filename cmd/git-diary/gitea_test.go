//go:build gitea

package main

import (
	"fmt"
	"net"
	"net/http"
	"os/user"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// giteaStart runs a Gitea on loopback, and returns the page of an empty repository, and its URL with a login.
func giteaStart(t *testing.T) (page, remote string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	address := listener.Addr().(*net.TCPAddr)
	require.NoError(t, listener.Close())
	m := sandbox.New(t, "Host")
	m = m.With("GITEA_WORK_DIR="+m.Home, "GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT=true")
	me, err := user.Current()
	require.NoError(t, err)
	config := m.Write("app.ini", fmt.Sprintf(`RUN_USER = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
ROOT_URL = http://%s/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
`, me.Username, address.Port, address))
	const password = "not-a-real-password-1"
	m.Run("gitea", "-c", config, "migrate")
	m.Run("gitea", "-c", config, "admin", "user", "create", "--username", "acme", "--password", password, "--email", "acme@example.com", "--must-change-password=false")
	server := m.Command("gitea", "-c", config, "web")
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	withLogin := fmt.Sprintf("http://acme:%s@%s", password, address)
	require.Eventually(t, func() bool {
		response, err := http.Post(withLogin+"/api/v1/user/repos", "application/json", strings.NewReader(`{"name": "diary"}`))
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusCreated
	}, time.Minute, 200*time.Millisecond)
	return fmt.Sprintf("http://%s/acme/diary", address), withLogin + "/acme/diary.git"
}

func TestATeamReadsWellInGitea(t *testing.T) {
	page, remote := giteaStart(t)
	host := syncHost{t: t, url: remote}
	alice := host.found("alice")
	bob := host.join("bob", alice)
	hostile := showcaseHostile(time.Now().AddDate(0, 0, -3))
	hostile.Project, hostile.Origin, hostile.Cwd = "shop", "example.com/acme/shop", "~/shop"
	for i, m := range []sandbox.Machine{alice, bob} {
		showcaseImport(t, m, showcase(uint64(i), 6)...)
		if i == 1 {
			showcaseImport(t, m, hostile)
		}
		for _, name := range []string{"shop", "billing", "website", "infra"} {
			project := m.In(m.Home).Project("code/" + name)
			project.Git("config", "remote.origin.url", "https://example.com/acme/"+name)
			project.Diary("team", "share", "--past", "--yes")
		}
	}
	syncAll(alice, bob, alice)
	trustVerify(t, alice)

	b := newBrowser(t)
	b.look(1280, "light")
	follow := func(selector string) {
		b.until("document.querySelector(%q)", selector)
		b.do(chromedp.Navigate(b.eval("document.querySelector(%q).href", selector)))
	}
	b.do(chromedp.Navigate(page))
	b.shows("Members")
	b.picture("host-front")
	checked := map[string]bool{}
	checkLinks := func() {
		// Gitea makes a link of any web address in a text. One that reads as where it leads hides nothing.
		for _, link := range strings.Fields(b.eval(`[...document.querySelectorAll(".markup a[href]")]
			.filter((a) => !(a.protocol == "http:" && decodeURI(a.href) == a.textContent)).map((a) => a.href.split("#")[0]).join(" ")`)) {
			if require.True(t, strings.HasPrefix(link, page), link); !checked[link] {
				response, err := http.Get(link)
				require.NoError(t, err)
				require.NoError(t, response.Body.Close())
				assert.Equal(t, http.StatusOK, response.StatusCode, link)
			}
			checked[link] = true
		}
		assert.Equal(t, "undefined,0", b.eval(`[typeof planted, document.querySelectorAll(".markup img, .markup script").length]`))
	}
	checkLinks()
	day := func(e *entry.Entry) string {
		return page + "/src/branch/main/calendar/" + e.Time.UTC().Format("2006/01/02") + ".md"
	}
	b.do(chromedp.Navigate(day(&entry.Entry{Time: time.Now().AddDate(0, 0, -1)})))
	checkLinks()
	b.picture("host-day")
	follow(`.markup a[href*="/members/alice/2"]`)
	b.shows("Prompt")
	b.picture("host-entry")

	b.do(chromedp.Navigate(day(hostile)))
	checkLinks()
	follow(fmt.Sprintf(`.markup a[href*="%s"]`, hostile.ID))
	b.shows(`<script>window.planted=1</script> ![b](http://outside.invalid/b)`)
	checkLinks()
	b.picture("host-hostile")
	_, requests := b.seen()
	assert.NotContains(t, strings.Join(requests, " "), "outside.invalid")
	assert.Greater(t, len(checked), 10)
}
