package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// proseModel is a user's local model. The name that it is asked by decides how it fails.
type proseModel struct {
	sync.Mutex
	sent []string
}

func newProseModel(t *testing.T, m sandbox.Machine, answer string) *proseModel {
	model := &proseModel{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		model.Lock()
		model.sent = append(model.sent, gjson.GetBytes(body, "messages.0.content").Str, gjson.GetBytes(body, "messages.1.content").Str)
		model.Unlock()
		message := map[string]any{"content": answer}
		switch gjson.GetBytes(body, "model").Str {
		case "broken":
			http.Error(w, "no such model", http.StatusNotFound)
			return
		case "silent":
			message["content"] = " "
		case "slow":
			<-r.Context().Done()
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": message}}}) // the client may be gone
	}))
	t.Cleanup(server.Close)
	m.Diary("config", "--set", "model.provider=local", "--set", "model.url="+server.URL, "--set", "model.name=scripted")
	return model
}

// take returns what was sent since it was last called.
func (p *proseModel) take() string {
	p.Lock()
	defer p.Unlock()
	text := strings.Join(p.sent, "\n")
	p.sent = nil
	return text
}

const proseAnswer = "Prices now carry a `discount`. \x1b]0;title\a<script>x</script> ![i](http://x.test/i.png) @all, closes #7\n\n" +
	"- **Tax** is a fifth, see [this](http://x.test)\n- Heron is next"

func proseUser(t *testing.T) (*whyChat, *proseModel) {
	t.Parallel()
	c := &whyChat{Machine: newUser(t, "Alice").In("shop"), t: t, now: time.Now().Add(-20 * time.Minute).Truncate(time.Second)}
	c.sh(`git init -qb main; echo "# Shop" > README.md; git add .; git commit -qm Start; git switch -qc feature`)
	c.turn("Give loyal customers of Heron a discount", "cart.py", "def discount(price):\n    return price * 0.9\n")
	c.turn("Charge a tax on grumpy customers", "tax.py", "def tax(price):\n    return price / 5\n")
	return c, newProseModel(t, c.Machine, proseAnswer)
}

func TestAStoryIsWrittenByTheModel(t *testing.T) {
	c, model := proseUser(t)
	c.Diary("config", "redact.pattern", "Heron") // later than the turns
	before := c.Diary("log", "--json")
	result := c.TryDiary("why", "main..HEAD", "--write")
	require.Zero(t, result.Exit, result.Stderr)
	assert.Equal(t, "Asking local (scripted) to write the story.\n", result.Stderr)
	sent := model.take()
	assert.Regexp(t, `(?s)pull request.*Give loyal customers.*Charge a tax.*Add tax\.py`, sent)
	assert.NotRegexp(t, "Heron|"+c.Home+"|"+whySession[:8], sent)

	screen, folds, _ := strings.Cut(result.Stdout, "<details>")
	assert.Regexp(t, "(?s)^## The story of main..HEAD\n\nPrices now carry a `discount`.*`@all`, closes `#7`\n\n- Tax is a fifth, see this\n.*- 2 commits · 2 turns", screen)
	assert.NotRegexp(t, "Heron|Goal|\x1b|\a|x\\.test|␛|script", screen)
	assert.Contains(t, folds, "Charge a tax")
	assert.Equal(t, before, c.Diary("log", "--json"))

	assert.Equal(t, c.Diary("why", "HEAD..HEAD"), c.Diary("why", "HEAD..HEAD", "--write"))
	c.Diary("config", "skip.project", "shop")
	assert.Contains(t, c.TryDiary("why", "main..HEAD", "--write").Stderr, "not sent the work of 2 entries")
	assert.Empty(t, model.take())
}

func TestAFailingModelLeavesThePlainStory(t *testing.T) {
	c, model := proseUser(t)
	for args, hint := range map[string]string{
		"HEAD --write": "main..HEAD --write", "main..HEAD --write --json": "not both",
		"main..HEAD --model m": "goes with --write", "main..HEAD --write --provider hal": "not a provider",
	} {
		result := c.TryDiary(strings.Fields("why " + args)...)
		assert.Equal(t, 2, result.Exit, args)
		assert.Contains(t, result.Stderr, hint)
	}
	assert.Empty(t, model.take())

	plain := c.TryDiary("why", "main..HEAD").Stdout
	fails := func(cause string, args ...string) {
		result := c.TryDiary(append([]string{"why", "main..HEAD", "--write"}, args...)...)
		assert.Zero(t, result.Exit, cause)
		assert.Equal(t, plain, result.Stdout, cause)
		assert.Regexp(t, "this is the plain one: .*"+cause, result.Stderr)
	}
	fails("no such model", "--model", "broken")
	fails("gave no answer", "--model", "silent")
	c.Diary("config", "--set", "model.timeout=50ms", "--set", "report.model=slow")
	fails("no answer within 50ms")
	c.Diary("config", "--set", "model.provider=claude", "--set", "model.program="+c.Path("nowhere"))
	fails("cannot find the program")
}
