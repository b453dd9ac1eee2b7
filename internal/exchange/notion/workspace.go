// Package notion keeps a work log in Notion: a page a year, a database in it,
// and a row for each task or entry. The diary is the record; the log is a view.
package notion

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// ErrNotConfigured means that the token or the page is missing.
var ErrNotConfigured = errors.New("no Notion token and page are set; run `git diary notion init`")

// Workspace is one user's work log.
type Workspace struct {
	Client         api.Client
	Page           string // the root page: its id or URL
	Lang           string // "ko", or else English
	ParentProperty string // names the parent side of sub-items, where it cannot be told
	StateDir       string // for a lock, and the ids of pages and databases
	Rules          *redact.Redactor
}

// Open returns the work log that the user's settings name. It makes no request.
func Open(cfg *config.Config, privacy *diary.Rules) (Workspace, error) {
	token, badToken := cfg.Strict(TokenSetting)
	address, badAddress := cfg.Strict(urlSetting)
	rules, badRules := privacy.Redactor()
	return Workspace{
		Client: api.Client{URL: address, Token: token}, Page: cfg.Get(PageSetting), Lang: cfg.Get(config.Language),
		ParentProperty: cfg.Get(parentSetting), StateDir: filepath.Join(cfg.State, "notion"), Rules: rules,
	}, errors.Join(badToken, badAddress, badRules)
}

// Configured reports whether there is a token and a page.
func (w Workspace) Configured() bool {
	return w.Client.Token != "" && w.Page != ""
}

// readOnly returns the workspace with a client that cannot write.
func (w Workspace) readOnly() Workspace {
	w.Client.ReadOnly = true
	return w
}

var pageID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^0-9a-f])([0-9a-f]{32}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)
})

// PageID returns the id in a page's URL or id, in lower case and without dashes.
func PageID(page string) (string, error) {
	if address, err := url.Parse(strings.Trim(page, " \t\r\n\"'<>")); err == nil {
		// A page that is open over another is in the query; otherwise the id ends the path.
		for _, part := range []string{address.Query().Get("p"), strings.TrimRight(address.Path, "/")} {
			if match := pageID().FindStringSubmatch(strings.ToLower(part)); match != nil {
				return strings.ReplaceAll(match[1], "-", ""), nil
			}
		}
	}
	// The text is not shown: it may be the token, pasted in the wrong place.
	return "", errors.New("the Notion page is neither a page's link nor its id; in Notion, choose Share, then Copy link")
}

// Access is what a token and page lead to.
type Access struct {
	Workspace string
	PageTitle string
}

// Check tests the token, and that the root page is shared with it. It writes
// nothing, so it cannot tell whether the integration may write.
func (w Workspace) Check(ctx context.Context) (Access, error) {
	root, err := w.root()
	if err != nil {
		return Access{}, err
	}
	var me struct {
		Bot struct {
			WorkspaceName string `json:"workspace_name"`
		}
	}
	if err := w.Client.Get(ctx, "/users/me", &me); err != nil {
		return Access{}, err
	}
	var block api.Block
	switch err := w.Client.Get(ctx, "/blocks/"+root, &block); {
	case err != nil:
		return Access{}, explainRoot(err, root)
	case block.InTrash:
		return Access{}, fmt.Errorf("page %s is in Notion's trash; restore it, or give another to `git diary notion init`", root)
	case block.Type != "child_page":
		return Access{}, fmt.Errorf("%s is not a page but a %s; give the link of an ordinary page", root, strings.TrimPrefix(block.Type, "child_"))
	}
	return Access{Workspace: me.Bot.WorkspaceName, PageTitle: block.ChildPage.Title}, nil
}

// root returns the id of the root page.
func (w Workspace) root() (string, error) {
	if !w.Configured() {
		return "", ErrNotConfigured
	}
	return PageID(w.Page)
}

func explainRoot(err error, root string) error {
	if api.HasStatus(err, http.StatusNotFound) {
		return fmt.Errorf("the integration cannot see page %s; open the page in Notion and add the integration under Connections", root)
	}
	return err
}

// The settings of the work log.
var (
	TokenSetting = config.Define(config.Setting{
		Key: "notion.token", Secret: true, Check: config.Token, Help: "The token of your Notion integration; `git diary notion init` sets it",
		Env:     []string{"GIT_DIARY_NOTION_TOKEN", "CLAUDE_DIARY_NOTION_TOKEN"},
		Aliases: []string{"exporters.notion_hierarchical.api_token", "exporters.notion.api_token"},
	})
	PageSetting = config.Define(config.Setting{
		Key: "notion.page", Help: "The link or id of the Notion page that holds the work log",
		Env:     []string{"GIT_DIARY_NOTION_PAGE", "CLAUDE_DIARY_NOTION_ROOT_PAGE_ID"},
		Aliases: []string{"exporters.notion_hierarchical.root_page_id"},
	})
	parentSetting = config.Define(config.Setting{
		Key: "notion.parentproperty", Help: "The property that holds a sub-item's parent, if its name is neither English nor Korean",
	})
	urlSetting = config.Define(config.Setting{
		Key: "notion.url", Default: "https://api.notion.com", Check: checkURL, Env: []string{"GIT_DIARY_NOTION_URL"},
		Help: "Where Notion's API is, for a proxy",
	})
)

// checkURL keeps the token from crossing a network in the clear.
func checkURL(value string) (string, error) {
	value = strings.TrimSuffix(strings.TrimRight(strings.TrimSpace(value), "/"), "/v1")
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		if address.Scheme == "https" || address.Scheme == "http" && config.IsLocal(address) {
			return value, nil
		}
	}
	return "", errors.New("use an https address, or http on this machine")
}
