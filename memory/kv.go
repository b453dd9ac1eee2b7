package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/system/web"
)

// What Workers KV documents.
const (
	kvMaxKey      = 512
	kvMaxValue    = 25 << 20
	kvKeyNotFound = 10009           // a missing namespace is a 404 too, with another code
	kvStaleFor    = 2 * time.Minute // a read may lag a write by a minute or more
)

// kvTimeout limits a request, with its retries.
const kvTimeout = time.Minute

// KVOptions name a Cloudflare Workers KV namespace.
type KVOptions struct {
	Account   string // its id
	Namespace string // its id, not its title
	Token     string // an API token with the permission Workers KV Storage Write
	Prefix    string // of each key; "autodiary:" if empty
	URL       string // https://api.cloudflare.com/client/v4 if empty
}

// NewKVStore returns a store that keeps the documents of [NewFileStore] under
// the keys PREFIXUSER:preferences and PREFIXUSER:conversations. KV has no
// locks, so only one process may write a given user's memory at a time.
func NewKVStore(o KVOptions) (Store, error) {
	if o.Account == "" || o.Namespace == "" || o.Token == "" {
		return nil, errors.New("a KV store needs an account id, a namespace id and an API token")
	}
	client := web.Client{MaxBody: kvMaxValue, Secrets: []string{o.Token}}
	return documentStore{&namespace{
		url: fmt.Sprintf("%s/accounts/%s/storage/kv/namespaces/%s/values/",
			strings.TrimRight(cmp.Or(o.URL, "https://api.cloudflare.com/client/v4"), "/"),
			url.PathEscape(o.Account), url.PathEscape(o.Namespace)),
		token: o.Token, prefix: cmp.Or(o.Prefix, "autodiary:"), web: client, written: map[string]written{},
	}}, nil
}

type namespace struct {
	userLocks
	url, token, prefix string
	web                web.Client

	writtenMu sync.Mutex
	written   map[string]written // recent writes, which KV may not show yet
}

type written struct {
	data []byte
	at   time.Time
}

// place escapes spaces, which a key cannot hold.
func (n *namespace) place(user, kind string) string {
	return n.prefix + url.PathEscape(user) + ":" + kind
}

func (n *namespace) get(ctx context.Context, key string) ([]byte, error) {
	data, err := n.request(ctx, http.MethodGet, key, nil)
	if err != nil {
		return nil, err
	}
	n.writtenMu.Lock()
	defer n.writtenMu.Unlock()
	maps.DeleteFunc(n.written, func(_ string, w written) bool { return time.Since(w.at) > kvStaleFor })
	revision := func(doc []byte) int64 { return gjson.GetBytes(doc, "_meta.revision").Int() }
	if ours := n.written[key].data; revision(ours) > revision(data) {
		return ours, nil
	}
	return data, nil
}

func (n *namespace) put(ctx context.Context, key string, data []byte) error {
	if len(data) > kvMaxValue {
		return fmt.Errorf("%s would have %d bytes, and KV takes %d: forget something", key, len(data), kvMaxValue)
	}
	answer, err := n.request(ctx, http.MethodPut, key, data)
	if err != nil {
		return err
	}
	if !gjson.GetBytes(answer, "success").Bool() {
		return fmt.Errorf("KV did not confirm the write of %s: %s", key, n.complaint(answer))
	}
	n.writtenMu.Lock()
	defer n.writtenMu.Unlock()
	n.written[key] = written{data, time.Now()}
	return nil
}

// request returns nil for a key that is not there.
func (n *namespace) request(ctx context.Context, method, key string, body []byte) ([]byte, error) {
	if len(key) > kvMaxKey {
		return nil, fmt.Errorf("the key has %d bytes, and KV takes %d: shorten the prefix", len(key), kvMaxKey)
	}
	ctx, cancel := context.WithTimeout(ctx, kvTimeout)
	defer cancel()
	header := map[string]string{"Authorization": "Bearer " + n.token}
	if body != nil {
		header["Content-Type"] = "application/octet-stream"
	}
	address := n.url + strings.ReplaceAll(url.QueryEscape(key), "+", "%20")
	answer, err := n.web.Do(ctx, web.Request{Method: method, URL: address, Header: header, Body: body})
	switch {
	case err != nil && answer.Status == 0:
		return nil, fmt.Errorf("cannot reach KV: %w", err)
	case err != nil:
		return nil, fmt.Errorf("read %s from KV: %w", key, err)
	case answer.Status == http.StatusOK:
		return answer.Body, nil
	case answer.Status == http.StatusNotFound && gjson.GetBytes(answer.Body, "errors.0.code").Int() == kvKeyNotFound:
		return nil, nil
	}
	return nil, fmt.Errorf("KV answered %s for %s: %s", answer.StatusLine(), key, n.complaint(answer.Body))
}

func (n *namespace) complaint(answer []byte) string {
	return cmp.Or(flatten(n.web.Hide(gjson.GetBytes(answer, "errors.0.message").Str)), "no reason given")
}
