package coderepo

import (
	"net/url"
	"path/filepath"
	"strings"
)

// chooseRemote picks origin's URL, else the first, from the output of git remote -v.
func chooseRemote(list string) string {
	chosen := ""
	for line := range strings.Lines(list) {
		name, rest, _ := strings.Cut(line, "\t")
		if address, _, ok := strings.Cut(rest, " (fetch)"); ok && (chosen == "" || name == "origin") {
			chosen = address
		}
	}
	return chosen
}

// origin reduces a remote's URL to host/path, or to "" if it has no such form.
// A remote on this machine is its shortened path, which may be relative to root.
func (f *Finder) origin(remote, root string) string {
	remote = strings.TrimSpace(remote)
	if helper, address, ok := strings.Cut(remote, "::"); ok && !strings.ContainsAny(helper, "/[") {
		if helper == "ext" || !strings.Contains(address, ":") {
			return ""
		}
		remote = address
	}
	head, _, _ := strings.Cut(remote, "/")
	switch {
	case remote == "":
		return ""
	case strings.Contains(remote, "://"):
		parsed, err := url.Parse(withoutCredentials(remote))
		if err != nil {
			return ""
		}
		if parsed.Scheme != "file" {
			return hosted(parsed.Hostname(), parsed.Path)
		}
		remote = filepath.FromSlash(parsed.Path)
	case strings.Contains(head, ":") && filepath.VolumeName(remote) == "": // user@host:path
		remote = remote[strings.LastIndex(head, "@")+1:]
		host, path, _ := strings.Cut(remote, ":")
		if address, rest, ok := strings.Cut(remote, "]:"); ok {
			host, path = strings.TrimPrefix(address, "["), rest
		}
		return hosted(host, path)
	}
	if !filepath.IsAbs(remote) {
		remote = filepath.Join(root, remote)
	}
	return strings.TrimSuffix(strings.TrimSuffix(f.Shorten(f.real(filepath.Clean(remote))), ".git"), "/")
}

// withoutCredentials cuts them from a URL even if they are not escaped as they should be.
func withoutCredentials(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	if at := strings.LastIndex(rest, "@"); at > 0 && rest[at-1] != '/' && scheme != "file" {
		rest = rest[at+1:]
	}
	return scheme + "://" + rest
}

// hosted joins a host and a path. Some forges serve ssh under other names than https.
func hosted(host, path string) string {
	host = strings.ToLower(host)
	path = strings.Trim(strings.TrimSuffix(strings.TrimRight(path, "/"), ".git"), "/")
	switch host {
	case "":
		return ""
	case "ssh.github.com", "altssh.gitlab.com", "altssh.bitbucket.org":
		_, host, _ = strings.Cut(host, ".")
	case "ssh.dev.azure.com":
		host, path = "dev.azure.com", strings.TrimPrefix(path, "v3/")
	case "dev.azure.com":
		path = strings.Replace(path, "/_git/", "/", 1)
	}
	if strings.Count(path, "/") == 2 {
		path = strings.TrimPrefix(path, "scm/") // Bitbucket Server, over https
	}
	return validText(strings.TrimSuffix(host+"/"+path, "/"))
}
