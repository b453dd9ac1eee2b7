package corpus

import "strings"

// shape is a kind of planted text. In its pattern "{}" stands for the random
// part and "~" for nothing, so that no scanner finds a real prefix in this file.
type shape struct {
	kind, pattern, alphabet string
	length                  int
}

var secrets = []shape{
	{"aws-key-id", "AK~IA{}", base32, 16},
	{"aws-secret", "AWS_SEC~RET_ACCESS_KEY={}", alnum + "/+", 40},
	{"github-classic", "gh~p_{}", alnum, 36},
	{"github-fine", "github~_pat_{}", alnum, 82},
	{"gitlab", "gl~pat-{}", alnum, 20},
	{"anthropic", "sk~-ant-api03-{}AA", alnum, 93},
	{"openai", "sk~-proj-{}", alnum, 100},
	{"stripe", "sk~_live_{}", alnum, 24},
	{"slack-bot", "xo~xb-1234567890-1234567890123-{}", alnum, 24},
	{"google", "AI~za{}", alnum, 35},
	{"slack-webhook", "https://hooks.sl~ack.com/services/T01234567/B0123456789/{}", alnum, 24},
	{"npm", "np~m_{}", alnum, 36},
	{"huggingface", "h~f_{}", letters, 34},
	{"jwt", "ey~JhbGciOiJIUzI1NiJ9.ey~JzdWIiOiIxMjM0NTY3ODkwIn0.{}", alnum, 43},
	{"private-key", "-----BEGIN RSA PRIV~ATE KEY-----\n{}\n-----END RSA PRIV~ATE KEY-----", alnum + "/+", 64},
	{"db-url", "postgres:~//app:{}@db.example.com/app", alnum, 16},
	{"env-password", "DB_PASS~WORD={}", alnum, 14},
	{"bearer", "Authorization: Bea~rer {}", hex, 40},
	{"basic-auth", "cu~rl -u ad~min:{} example.com", alnum, 16},
	{"json-key", `"api~_key": "{}"`, hex, 32},
	{"cli-flag", "--pass~word {}", alnum, 14},
}

var decoys = []shape{
	{"git-sha", "commit {}", hex, 40},
	{"sha256", "sha256:{}", hex, 64},
	{"npm-integrity", "sha512-{}==", alnum, 86},
	{"uuid", "id 3f2b8c1e-7a4d-4e9b-b6c2-{}", hex, 12},
	{"tool-id", "toolu_01{}", alnum, 22},
	{"path", "src/components/UserProfile/Avatar_{}.tsx", hex, 8},
	{"branch", "task-{}", hex, 24},
	{"code", "token = lexer.next_{}()", hex, 8},
	{"env-ref", "API_KEY=$KEY_{}", base32, 8},
	{"prose", "the bearer of_{} news", hex, 8},
}

// plant makes two secrets for each look-alike, and goes through every kind in every place.
func (g *generator) plant(marker string) Planted {
	if !g.options.Secrets {
		return Planted{}
	}
	shapes, list := secrets, &g.truth.Secrets
	if len(g.truth.Markers)%3 == 2 {
		shapes, list = decoys, &g.truth.Decoys
	}
	shape := shapes[len(*list)%len(shapes)]
	value := g.chars(shape.alphabet, shape.length)
	planted := Planted{
		Kind:   shape.kind,
		Place:  []string{"prompt", "command", "reply"}[len(*list)/len(shapes)%3],
		Value:  value,
		Text:   strings.NewReplacer("~", "", "{}", value).Replace(shape.pattern),
		Marker: marker,
	}
	*list = append(*list, planted)
	return planted
}

// after returns the text, followed by what is planted in its place.
func (p Planted) after(place, text string) string {
	if p.Place != place {
		return text
	}
	return text + " " + p.Text
}
