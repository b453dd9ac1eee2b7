package dashboard

import (
	"bytes"
	"crypto/rand"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"io/fs"
	"path"
	"sync"
	"text/template"
)

//go:embed page chartjs/chart.umd.min.js
var assets embed.FS

// The templates get nothing untrusted but JSON, in which encoding/json has escaped each "<".
var templates = sync.OnceValue(func() *template.Template { return template.Must(template.ParseFS(assets, "page/*.html")) })

// policy lets only the page's own scripts and styles run. It may reach the sources in connect, and nothing else.
func policy(nonce, connect string) string {
	return "default-src 'none'; script-src 'nonce-" + nonce + "'; style-src 'nonce-" + nonce + "'; img-src data:; " +
		"connect-src " + connect + "; base-uri 'none'; form-action 'none'"
}

// document is the page with all that it needs inside it.
type document struct {
	Lang, Nonce, Policy          string
	Style, Charts, Modules, Boot []byte
}

// newDocument returns the page for a server or, given its data, for a file.
func (d *Dashboard) newDocument(saved map[string]any) (*document, error) {
	doc := &document{Lang: d.language().T("en", "ko"), Nonce: rand.Text(), Charts: asset("chartjs/chart.umd.min.js"), Modules: importMap()}
	doc.Policy = policy(doc.Nonce, "'self'")
	if saved != nil {
		doc.Policy = policy(doc.Nonce, "'none'")
	}
	for _, name := range []string{"base", "overview", "reading"} {
		doc.Style = append(doc.Style, asset("page/"+name+".css")...)
	}
	var err error
	doc.Boot, err = json.Marshal(map[string]any{"lang": doc.Lang, "saved": saved})
	return doc, err
}

func (doc *document) write(w io.Writer) error {
	return templates().ExecuteTemplate(w, "page.html", doc)
}

// importMap holds each module as a data: address, which needs neither a bundler
// nor a second file. Nothing is relative to such an address, so "./x.js" becomes "page/x.js".
func importMap() []byte {
	imports := map[string]string{}
	names, _ := fs.Glob(assets, "page/*.js") // the pattern is valid
	for _, name := range names {
		source := bytes.ReplaceAll(asset(name), []byte(` from "./`), []byte(` from "page/`))
		source = append(source, "//# sourceURL="+path.Base(name)...)
		imports[name] = "data:text/javascript;charset=utf-8;base64," + base64.StdEncoding.EncodeToString(source)
	}
	data, _ := json.Marshal(map[string]any{"imports": imports}) // strings always encode
	return data
}

func asset(name string) []byte {
	data, err := assets.ReadFile(name)
	if err != nil {
		panic(err) // it is compiled in
	}
	return data
}
