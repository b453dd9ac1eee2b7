package ticket_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/text/ticket"
)

var usual *ticket.Pattern

func TestTicketsInBranches(t *testing.T) {
	for name, id := range map[string]string{
		"sam/abc-123-fix-login": "ABC-123", "feature/ABC-123": "ABC-123", "abc-123_fix": "ABC-123", "ABC-123": "ABC-123",
		"sam/abc-7": "ABC-7", "worktree-abc-77-login": "ABC-77", "fix-abc-123-login": "ABC-123", "sam_PAY-9_refunds": "PAY-9", "eng-2024-drop-old-flags": "ENG-2024",
		"kim/shop-12-cart": "SHOP-12", "infra-88-dns": "INFRA-88", "web-431": "WEB-431", "PLATFORM-7-retry": "PLATFORM-7",
		"ABC-123-2": "ABC-123", "abc-123-404-page": "ABC-123", "abc-45-2fa": "ABC-45", "release-2/OPS-14": "OPS-14",
		"revert-325-sam/abc-123-fix": "ABC-123", "Abc-123-Login": "ABC-123", "B2B-31-quotes": "B2B-31", "abc-404-fix-login": "ABC-404",
	} {
		assert.Equal(t, id, usual.InBranch(name), name)
	}
}

func TestBranchesThatOnlyLookLikeTickets(t *testing.T) {
	for name := range strings.FieldsSeq(`main utf-8 SHA-256 ISO-8601 CVE-2026-1234 GPT-5 release-2 release/v1-2 fix-404-page
		feat/add-2-factor python-3.12 hotfix-2026-07-01 patch-1 sam-patch-1 revert-325-x dependabot/npm_and_yarn/ws-8
		renovate/foo-7.x renovate/npm-11 claude/fix-login-011CUx cursor/tidy-css-4821 claude/brave-otter-123456 codex/abc-12ab
		node-22 upgrade-react-19 issue-123 pr-42 sprint-14 login-500-error auth-2 api-404 plan-2026 Q3-2026 cart-3-columns
		cart-500-error worktree-1 abc-007 abc-1-2 phase-2-rollout onboarding-2 kim-2 feat/map-2 cart-404 tax-2026-rates eu-1 -1 a-1 abc-`) {
		assert.Empty(t, usual.InBranch(name), name)
	}
}

func TestTicketsInSubjects(t *testing.T) {
	for subject, id := range map[string]string{
		"ABC-123: fix": "ABC-123", "[abc-123] fix": "ABC-123", "abc-123: fix": "ABC-123", "fix(abc-123): login": "ABC-123",
		"Use SHA-256 for PAY-7 and PAY-8": "PAY-7", "Fix login, see ABC-123.": "ABC-123", "ABC-123을 고침": "ABC-123",
		"Read abc-123 as text": "", "utf-8: decode names": "", "Patch CVE-2026-1234": "", "Try GPT-5": "", "Move to US-EAST-1": "",
		"Return HTTP-404": "", "Parse ISO-8601": "", "step-2: add tests": "", "Support TLS-1.3": "", "": "",
	} {
		assert.Equal(t, id, usual.InText(subject), subject)
	}
}

func TestLabelsAreTakenOff(t *testing.T) {
	for _, subject := range []string{
		"[ABC-123] Fix login", "ABC-123: Fix login", "ABC-123 Fix login", "abc-123 - Fix login", "Fix login (ABC-123)", "Fix login [ABC-123].",
		"[ABC-1][ABC-2] Fix login", "[ABC-1, ABC-2]: Fix login", "ABC-1, ABC-2: Fix login (ABC-3)", "Fix login - ABC-123",
	} {
		assert.Equal(t, "Fix login", usual.Without(subject), subject)
	}
	assert.Equal(t, "Fix login (#12)", usual.Without("Fix login (ABC-123) (#12)"))
	for _, subject := range []string{"ABC-123", "[ABC-123]", "Undo ABC-123", "Fix (ABC-1) and more", "ABC-123's test is flaky", "UTF-8: decode", "Hash it (SHA-256)"} {
		assert.Equal(t, subject, usual.Without(subject))
	}
}

func TestOwnPatterns(t *testing.T) {
	for _, c := range []struct{ patterns, branch, id string }{
		{`ABC-\d+`, "sam/abc-123-fix", "ABC-123"},
		{`abc-\d+`, "feature/ABC-123", "ABC-123"},
		{`ABC-\d+`, "sam/xyz-123-fix", ""},
		{`OPS-\d+`, "devops-2", ""},
		{`FIX-\d+`, "fix-2", "FIX-2"},
		{`[A-Z]+-\d+`, "release-2/abc-9-x", "ABC-9"},
		{`[a-z]+-\d+`, "onboarding-2", "ONBOARDING-2"},
		{`issue-(\d+)`, "Issue-42-login", "42"},
		{`^(\d+)-|/gh(\d+)`, "sam/gh7", "7"},
		{`XY-\d+ sc-(\d+)`, "sc-5/xy-6", "5"},
	} {
		pattern, err := ticket.Compile(strings.Fields(c.patterns)...)
		require.NoError(t, err)
		assert.Equal(t, c.id, pattern.InBranch(c.branch), "%s in %s", c.patterns, c.branch)
	}
	pattern, err := ticket.Compile(`#(\d+)`)
	require.NoError(t, err)
	assert.Equal(t, "12", pattern.InText("Fix login (#12)"))
	assert.Equal(t, "Fix login", pattern.Without("Fix login (#12)"))
}

func TestBadPatternsShowAGoodOne(t *testing.T) {
	for source, cause := range map[string]string{`ABC-(\d+`: "missing closing )", `\d*`: "empty", "": "empty", `\b\d*`: "empty", `*-1`: "repetition"} {
		_, err := ticket.Compile(source)
		assert.ErrorContains(t, err, cause, source)
		assert.ErrorContains(t, err, "ABC-[0-9]+", source)
	}
}

func TestSame(t *testing.T) {
	assert.True(t, ticket.Same(" abc-123", "ABC-123"))
	assert.True(t, ticket.Same("#42", "42"))
	assert.False(t, ticket.Same("abc-12", "ABC-123"))
	assert.False(t, ticket.Same("", ""))
}

func FuzzAnyText(f *testing.F) {
	f.Add("[ABC-1, ABC-2] fix (abc-3) - X1-4.")
	own, err := ticket.Compile(`[A-Z]+-\d+`, `#(\d*)`)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		for _, pattern := range []*ticket.Pattern{usual, own} {
			assert.Contains(t, strings.ToUpper(text), pattern.InBranch(text))
			assert.Equal(t, text == "", pattern.Without(text) == "")
		}
	})
}

func BenchmarkThousandBranches(b *testing.B) {
	var names []string
	for i := range 250 {
		names = append(names, fmt.Sprintf("sam/abc-%d-fix-login", i), "main", "feat/export-invoices-as-csv", "fix/retry-on-timeout")
	}
	for b.Loop() {
		for _, name := range names {
			usual.InBranch(name)
		}
	}
}
