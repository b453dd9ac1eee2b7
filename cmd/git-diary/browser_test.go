package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

var picturesDir = flag.String("pictures", "", "save screenshots in this folder")

// browser is a tab of Chromium that can reach nothing but loopback.
type browser struct {
	t   *testing.T
	ctx context.Context

	mu         sync.Mutex
	complaints []string // of the console
	requests   []string
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	sandbox.Need(t, "chromium")
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.WindowSize(1280, 900), chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true), chromedp.Env("TZ=UTC"))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	b := &browser{t: t, ctx: ctx}
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	require.NoError(t, chromedp.Listen(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			b.complaints = append(b.complaints, fmt.Sprint(event.ExceptionDetails.Text, event.ExceptionDetails.Exception))
		case *runtime.EventConsoleAPICalled:
			b.complaints = append(b.complaints, fmt.Sprint("console.", event.Type))
		case *log.EventEntryAdded:
			b.complaints = append(b.complaints, event.Entry.Text)
		case *network.EventRequestWillBeSent:
			b.requests = append(b.requests, event.Request.URL)
		}
	}))
	return b
}

func (b *browser) seen() (complaints, requests []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.complaints), slices.Clone(b.requests)
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, stop := context.WithTimeout(b.ctx, time.Minute)
	defer stop()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// eval returns a script's value as text.
func (b *browser) eval(script string, args ...any) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+fmt.Sprintf(script, args...)+")"))
	require.NoError(b.t, err)
	return value
}

// until waits for a script to be true.
func (b *browser) until(script string, args ...any) {
	b.t.Helper()
	script = fmt.Sprintf(script, args...)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if done, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")); done { // it fails while a page loads
			return
		}
	}
	complaints, _ := b.seen()
	require.FailNow(b.t, "it never became true: "+script, "%s\n%v", b.eval("document.body.innerText"), complaints)
}

func (b *browser) shows(text string) {
	b.t.Helper()
	b.until("document.body.innerText.includes(%q)", text)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.until("document.querySelector(%q)", selector)
	b.eval("document.querySelector(%q).click()", selector)
}

func (b *browser) look(width int64, scheme string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, 900))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}, {Name: "prefers-reduced-motion", Value: "reduce"}},
	})
	require.NoError(b.t, err)
}

func (b *browser) picture(name string) {
	b.t.Helper()
	if *picturesDir == "" {
		return
	}
	time.Sleep(time.Second) // charts are drawn a moment later
	png, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	require.NoError(b.t, err)
	require.NoError(b.t, os.WriteFile(filepath.Join(*picturesDir, name+".png"), png, 0o644))
}
