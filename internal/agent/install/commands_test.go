package install

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/pelletier/go-toml/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheDiaryCommandRuns(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.Installer.Program = u.script(awkward+"/git-diary", "#!/bin/sh\necho \"$GIT_DIARY_HOME $*\"; cat\n")
	u.Installer.DiaryHome = u.Path(awkward)
	for agent, path := range map[string]string{"claude": "commands/diary.md", "codex": "skills/diary/SKILL.md", "gemini": "commands/diary.toml"} {
		u.install(agent)
		file := struct{ Prompt string }{u.Read("." + agent + "/" + path)}
		if agent == "gemini" {
			require.NoError(t, toml.Unmarshal([]byte(file.Prompt), &file))
		}
		output := u.Run("sh", "-c", strings.Split(file.Prompt, "```")[1])
		assert.Contains(t, output, u.Path(awkward)+" write --input -\n{\"summary\"")
	}
}

func TestAnyMarkdownFileIsACommand(t *testing.T) {
	t.Parallel()
	commands, err := readCommands(fstest.MapFS{
		"commands/a.md": {Data: []byte("# Push rows\r\nUse $ARGUMENTS, then `git diary log`.\r\ngit diary push - <<'EOF'\r\n{{x}}\r\nEOF\r\n")},
		"commands/b.md": {Data: []byte("---\nname: b\ndescription: 'Says: b'\n---\nText")},
	})
	require.NoError(t, err)
	assert.Equal(t, command{"b", "Says: b", "Text\n"}, commands[1])
	gemini, err := installerIn("").client("gemini")
	require.NoError(t, err)
	gemini.PowerShell = true
	text := gemini.renderCommand(commands[0], Launch{Program: "C:/a b.exe"})
	assert.Contains(t, text, `description = "Push rows"`)
	assert.Contains(t, text, "Use {{args}}, then `& 'C:/a b.exe' log`.")
	assert.Contains(t, text, "@'\n{{x}}\n'@ | & 'C:/a b.exe' push -\n")
}

func TestSomeoneElsesCommandNeedsForce(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	path := u.Write(".claude/commands/diary.md", "theirs")
	before := u.files(".")
	assert.Contains(t, u.install("claude").Notes[0], "--force")
	u.uninstall("claude")
	assert.Equal(t, before, u.files("."))

	u.Installer.Force = true
	u.install("claude")
	assert.Contains(t, u.Read(path), "write --input")
	u.uninstall("claude")
	assert.Equal(t, before, u.files("."))
}

func TestAnEditedCommandIsNeverLost(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.install("codex")
	const path = ".codex/skills/diary/SKILL.md"
	u.replace(path, "short note", "haiku")
	u.install("codex")
	u.uninstall("codex")
	assert.Contains(t, u.Read(path), "haiku")

	u.Installer.Force = true
	u.uninstall("codex")
	assert.NoFileExists(t, u.Path(path))
	assert.Contains(t, u.Read(path+".edited"), "haiku")
}
