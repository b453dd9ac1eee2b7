package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/git-diary/git-diary/internal/system/health"
)

// codexExitTimeout is the most seconds that Codex gives SessionEnd and Interrupt.
const codexExitTimeout = 3

// codexConfig is what config.toml says about hooks. That part is only ever read:
// approving a hook is the user's decision.
type codexConfig struct {
	Features map[string]any
	Hooks    struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
}

func checkCodex(c client, hooks []ownHook) []health.Finding {
	var config codexConfig
	path := c.servers.file()
	if _, err := ReadTOML(path, &config); err != nil {
		return []health.Finding{failure("correct that file", "Codex cannot read its settings: %v", err)}
	}
	var findings []health.Finding
	for _, feature := range []string{"hooks", "codex_hooks"} {
		if config.Features[feature] == false {
			findings = append(findings, failure(fmt.Sprintf("remove %s = false from [features] in %s", feature, path), "Codex has all hooks turned off"))
		}
	}
	var unapproved, disabled []string
	for _, hook := range hooks {
		position := fmt.Sprintf(":%s:%d:%d", snakeCase(hook.list.Key), hook.groupIndex, hook.handlerIndex)
		state, known := config.Hooks.State[c.settings.path+position]
		if dir, err := filepath.EvalSymlinks(c.dir); !known && err == nil {
			state = config.Hooks.State[filepath.Join(dir, filepath.Base(c.settings.path))+position]
		}
		if state.Enabled != nil && !*state.Enabled {
			disabled = append(disabled, hook.list.Key)
		} else if state.TrustedHash != codexHash(hook) {
			unapproved = append(unapproved, hook.list.Key)
		}
	}
	if len(disabled) > 0 {
		findings = append(findings, failure("turn them on with /hooks in Codex", "Codex has git-diary's hooks turned off%s", forEvents(disabled, hooks)))
	}
	if len(unapproved) > 0 {
		// A warning, because the hooks of other agents and a backfill still find these turns.
		findings = append(findings, warning("start codex and approve them when it asks, or with /hooks",
			"Codex runs new hooks only with your approval, and git-diary's are not approved yet%s", forEvents(unapproved, hooks)))
	}
	return findings
}

func forEvents(events []string, all []ownHook) string {
	if len(events) == len(all) {
		return ""
	}
	return " for " + strings.Join(events, ", ")
}

// codexHash is what Codex stores on approval: the SHA-256 of the hook's
// definition, with defaults filled in, as compact JSON with sorted keys.
func codexHash(hook ownHook) string {
	timeout, limited := int64(600), hook.list.Key == "SessionEnd" || hook.list.Key == "Interrupt"
	if limited {
		timeout = 1
	}
	if given := hook.handler.Member("timeout"); given.Exists() {
		timeout = max(given.Int(), 1)
	}
	if limited {
		timeout = min(timeout, codexExitTimeout)
	}
	handler := map[string]any{
		"type": "command", "command": hook.handler.Member("command").Str,
		"timeout": timeout, "async": hook.handler.Member("async").Bool(),
	}
	if message := hook.handler.Member("statusMessage"); message.Exists() {
		handler["statusMessage"] = message.Str
	}
	definition := map[string]any{"event_name": snakeCase(hook.list.Key), "hooks": []any{handler}}
	if matcher := hook.group.Member("matcher"); matcher.Exists() && codexMatches(hook.list.Key) {
		definition["matcher"] = matcher.Str
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(definition) // strings, numbers and booleans always encode
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.TrimSuffix(text.String(), "\n"))))
}

// codexMatches reports whether Codex heeds a matcher on an event.
func codexMatches(event string) bool {
	return event != "UserPromptSubmit" && event != "Stop" && event != "Interrupt"
}

func snakeCase(name string) string {
	var snake strings.Builder
	for n, letter := range name {
		if n > 0 && unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}
