package codex

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/system/health"
)

// hookConfig is what config.toml says about hooks. That part is only ever read:
// approving a hook is the user's decision.
type hookConfig struct {
	Features map[string]any
	Hooks    struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
}

func checkApproval(c install.Client, hooks []install.Hook) []health.Finding {
	var config hookConfig
	path := c.Servers.File()
	if _, err := install.ReadTOML(path, &config); err != nil {
		return []health.Finding{install.Failure("correct that file", "Codex cannot read its settings: %v", err)}
	}
	var findings []health.Finding
	for _, feature := range []string{"hooks", "codex_hooks"} {
		if config.Features[feature] == false {
			findings = append(findings, install.Failure(fmt.Sprintf("remove %s = false from [features] in %s", feature, path), "Codex has all hooks turned off"))
		}
	}
	var unapproved, disabled []string
	for _, hook := range hooks {
		position := fmt.Sprintf(":%s:%d:%d", snakeCase(hook.Event), hook.GroupIndex, hook.HandlerIndex)
		state, known := config.Hooks.State[c.Hooks.Path+position]
		if dir, err := filepath.EvalSymlinks(c.Dir); !known && err == nil {
			state = config.Hooks.State[filepath.Join(dir, filepath.Base(c.Hooks.Path))+position]
		}
		if state.Enabled != nil && !*state.Enabled {
			disabled = append(disabled, hook.Event)
		} else if state.TrustedHash != approvalHash(hook) {
			unapproved = append(unapproved, hook.Event)
		}
	}
	if len(disabled) > 0 {
		findings = append(findings, install.Failure("turn them on with /hooks in Codex", "Codex has git-diary's hooks turned off%s", forEvents(disabled, hooks)))
	}
	if len(unapproved) > 0 {
		// A warning, because the hooks of other agents and a backfill still find these turns.
		findings = append(findings, install.Warning("start codex and approve them when it asks, or with /hooks",
			"Codex runs new hooks only with your approval, and git-diary's are not approved yet%s", forEvents(unapproved, hooks)))
	}
	return findings
}

func forEvents(events []string, all []install.Hook) string {
	if len(events) == len(all) {
		return ""
	}
	return " for " + strings.Join(events, ", ")
}

// approvalHash is what Codex stores on approval: the SHA-256 of the hook's
// definition, with defaults filled in, as compact JSON with sorted keys.
func approvalHash(hook install.Hook) string {
	timeout, limited := int64(600), hook.Event == "SessionEnd" || hook.Event == "Interrupt"
	if limited {
		timeout = 1
	}
	if given := hook.Handler.Member("timeout"); given.Exists() {
		timeout = max(given.Int(), 1)
	}
	if limited {
		timeout = min(timeout, exitTimeout)
	}
	handler := map[string]any{
		"type": "command", "command": hook.Handler.Member("command").Str,
		"timeout": timeout, "async": hook.Handler.Member("async").Bool(),
	}
	if message := hook.Handler.Member("statusMessage"); message.Exists() {
		handler["statusMessage"] = message.Str
	}
	definition := map[string]any{"event_name": snakeCase(hook.Event), "hooks": []any{handler}}
	heedsMatcher := hook.Event != "UserPromptSubmit" && hook.Event != "Stop" && hook.Event != "Interrupt"
	if matcher := hook.Group.Member("matcher"); matcher.Exists() && heedsMatcher {
		definition["matcher"] = matcher.Str
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(definition) // strings, numbers and booleans always encode
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.TrimSuffix(text.String(), "\n"))))
}

func snakeCase(name string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(name, "_$0"))
}
