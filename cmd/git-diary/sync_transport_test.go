//go:build unix

package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// syncExchange sends a note each way between two machines that reach one remote.
func syncExchange(t *testing.T, url string, prepare func(sandbox.Machine)) (desk sandbox.Machine) {
	t.Helper()
	desk, laptop := sandbox.New(t, "Ada"), sandbox.New(t, "Ada")
	prepare(desk)
	prepare(laptop)
	desk.Diary("init", "--no-install", "--repo", url)
	desk.Diary(append(syncNextStep(t, laptop.Diary("init", "--no-install", "--repo", url)), "--yes")...)
	trustNote(t, desk, "One")
	purged := trustNote(t, desk, "Purged")
	trustNote(t, laptop, "Two")
	syncAll(desk, laptop)
	desk.Diary("delete", "--purge", "--yes", purged)
	laptop.Diary("sync")
	assert.Equal(t, []string{"One", "Two"}, syncTitles(t, laptop))
	trustVerify(t, laptop)
	return desk
}

func TestSyncOverHTTPWithAPassword(t *testing.T) {
	t.Parallel()
	const password = "marmalade-47"
	host := newSyncHost(t)
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: append([]string{
		"GIT_PROJECT_ROOT=" + host.Home, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ada",
	}, host.Env...)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="diary"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	withPassword := strings.Replace(server.URL, "//", "//ada:"+password+"@", 1)

	desk := syncExchange(t, server.URL+"/diary.git", func(m sandbox.Machine) {
		m.Git("config", "--global", "credential.helper", "store")
		m.Write(".git-credentials", withPassword+"\n")
	})

	desk.Write(".git-credentials", "")
	asker := desk.Write("ask", "#!/bin/sh\ntouch \"$HOME/asked\"\n")
	require.NoError(t, os.Chmod(asker, 0o755))
	assert.Contains(t, syncRefused(t, desk.With("GIT_ASKPASS="+asker), "sync", "--background"), "terminal prompts disabled")
	assert.NoFileExists(t, desk.Path("asked"))
	assert.Contains(t, desk.TryDiary("status").Stdout, "terminal prompts disabled")

	said := desk.Diary("remote", withPassword+"/diary.git") + desk.Diary("sync") + desk.TryDiary("status").Stdout
	server.Close()
	said += syncRefused(t, desk, "sync") + desk.TryDiary("doctor").Stdout + desk.TryDiary("status", "--json").Stdout
	assert.Contains(t, said, "cannot fetch from")
	assert.NotContains(t, said, password)
}

func TestUnattendedSyncHasADeadline(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close() // returns only if no part of git is left waiting
	desk := newUser(t, "Ada")
	desk.Diary("remote", server.URL+"/diary.git")
	desk.Diary("config", "sync.timeout", "1s")
	assert.Contains(t, syncRefused(t, desk, "sync", "--background"), "sync.timeout")
}

// syncServeSSH runs sshd for each connection, and returns its port.
func syncServeSSH(t *testing.T, host syncHost, publicKey string) int {
	t.Helper()
	const sshd = "/usr/sbin/sshd"
	sandbox.Need(t, sshd)
	if os.Getuid() == 0 {
		require.NoError(t, os.MkdirAll("/run/sshd", 0o755)) // sshd wants it of root
	}
	m := host.In(host.Home)
	m.Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "host-key")
	settings := m.Write("sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %s\nSetEnv HOME=%s\n", m.Path("host-key"), publicKey, m.Home)+
		"StrictModes no\nPermitUserRC no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nKexAlgorithms curve25519-sha256\n")
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			connection, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			socket, _ := connection.File()
			server := m.Command(sshd, "-i", "-f", settings, "-E", m.Path("sshd.log"))
			server.Stdin, server.Stdout = socket, socket
			go func() {
				defer connection.Close()
				defer socket.Close()
				_ = server.Run() // the client reports what went wrong
			}()
		}
	}()
	return int(listener.Addr().(*net.TCPAddr).AddrPort().Port())
}

func TestSyncOverAnSSHAlias(t *testing.T) {
	t.Parallel()
	host, keys := newSyncHost(t), sandbox.New(t, "Ada")
	keys.Run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "key")
	account, err := user.Current()
	require.NoError(t, err)
	// ssh would look for its settings in the account's real home.
	settings := keys.Write("ssh_config", fmt.Sprintf("Host work\nHostName 127.0.0.1\nPort %d\nUser %s\nIdentityFile %s\nUserKnownHostsFile %s\n",
		syncServeSSH(t, host, keys.Path("key.pub")), account.Username, keys.Path("key"), keys.Path("known_hosts"))+
		"IdentitiesOnly yes\nIdentityAgent none\nStrictHostKeyChecking accept-new\n")

	desk := syncExchange(t, "work:"+host.url, func(m sandbox.Machine) {
		m.Git("config", "--global", "core.sshCommand", "ssh -F "+settings)
	})

	keys.Run("ssh-keygen", "-q", "-p", "-P", "", "-N", "a passphrase", "-f", "key")
	asker := desk.Write("ask", "#!/bin/sh\ntouch \"$HOME/asked\"\n")
	require.NoError(t, os.Chmod(asker, 0o755))
	assert.Contains(t, syncRefused(t, desk.With("SSH_ASKPASS="+asker, "DISPLAY=none"), "sync", "--background"), "Permission denied")
	assert.NoFileExists(t, desk.Path("asked"))
}
