package dashboard

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Listener is a port on loopback, and the token that opens it. Other users of
// the machine can reach the port.
type Listener struct {
	net.Listener
	token string
}

// Listen takes a port; with 0, any that is free.
func Listen(port int) (*Listener, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
	if err != nil {
		return nil, err
	}
	return &Listener{Listener: listener, token: rand.Text()}, nil
}

// URL is the dashboard's address, with the token.
func (l *Listener) URL() string {
	return fmt.Sprintf("http://%s/?token=%s", l.Addr(), l.token)
}

// Serve answers until ctx ends.
func (d *Dashboard) Serve(ctx context.Context, l *Listener) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", d.servePage)
	for name, answer := range d.answerers() {
		mux.HandleFunc("GET /api/"+name, func(w http.ResponseWriter, r *http.Request) { d.serveAnswer(w, r, answer) })
	}
	server := &http.Server{
		Handler: guard(l.token, mux), ReadHeaderTimeout: 10 * time.Second, MaxHeaderBytes: 64 << 10,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guard lets through only the dashboard's own page. The token travels in the
// address, since a cookie would also go to whoever listens on another port.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		nonce := rand.Text()
		setPolicy(w, policy(nonce, "'none'"))
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		// Any port will do, so that ssh can forward the dashboard to another.
		host, origin := (&url.URL{Host: r.Host}).Hostname(), r.Header.Get("Origin")
		switch {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "the dashboard answers only as 127.0.0.1 or localhost", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "the dashboard answers only its own page", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(token)) != 1:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(http.StatusForbidden)
			_ = templates().ExecuteTemplate(w, "refused.html", nonce) // the browser has left
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func setPolicy(w http.ResponseWriter, policy string) {
	w.Header().Set("Content-Security-Policy", policy+"; frame-ancestors 'none'")
}

func (d *Dashboard) servePage(w http.ResponseWriter, _ *http.Request) {
	doc, err := d.newDocument(nil)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	setPolicy(w, doc.Policy)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = doc.write(w) // the browser has left
}

func (d *Dashboard) serveAnswer(w http.ResponseWriter, r *http.Request, answer answerer) {
	q, err := d.question(r.URL.Query())
	if err == nil {
		err = d.refresh(context.WithoutCancel(r.Context())) // the next question needs it too
	}
	var value any
	if err == nil {
		value, err = answer(r.Context(), q)
	}
	var data []byte
	if err == nil {
		data, err = json.Marshal(value)
	}
	if err != nil {
		http.Error(w, err.Error(), statusOf(err))
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(data) // the browser has left
}

func statusOf(err error) int {
	_, bad := errors.AsType[badQuestion](err)
	_, ambiguous := errors.AsType[*index.AmbiguousError](err)
	switch {
	case errors.Is(err, index.ErrNotFound):
		return http.StatusNotFound
	case bad, ambiguous, errors.Is(err, index.ErrLongQuery):
		return http.StatusBadRequest
	}
	return http.StatusInternalServerError
}

// Open shows a file in the user's browser: that of $BROWSER, or else the system's.
func Open(path string) error {
	system := map[string]string{"darwin": "open", "windows": "explorer"}[runtime.GOOS]
	chosen, _, _ := strings.Cut(os.Getenv("BROWSER"), string(os.PathListSeparator))
	program, err := exec.LookPath(cmp.Or(chosen, system, "xdg-open"))
	if err != nil {
		return err
	}
	if path, err = filepath.Abs(path); err != nil {
		return err
	}
	return background.Start(program, []string{path}, nil)
}

// Open shows the dashboard by way of a private file at path that leads to it.
// On the browser's command line, every user of the machine could read the token.
func (l *Listener) Open(path string) error {
	page := fmt.Sprintf(`<!doctype html><meta http-equiv="refresh" content="0;url=%s"><title>git diary</title>`, html.EscapeString(l.URL()))
	if err := safefile.WriteUnsynced(path, []byte(page), 0o600); err != nil {
		return err
	}
	return Open(path)
}
