package notion

import (
	"errors"
	"net/url"
	"strings"

	"github.com/git-diary/git-diary/internal/config"
)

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
