package notion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/text/clip"
)

// These keep a page within the 100 blocks that one request takes at each level,
// so that a row arrives whole or not at all.
const (
	maxShown  = 10 // of each of the seven lists above the appendix
	maxListed = 20 // of each list in a toggle
)

// block is a block of a page, before its text is cut to fit.
type block struct {
	kind     string
	text     string
	checked  bool
	children []block
}

const bullet = "bulleted_list_item"

// page lays out one row's body.
type page struct {
	*row
	lang string
}

func (r *row) body(lang string, runArtifacts []task.Artifact) []block {
	p := page{r, lang}
	done, open, plain := block{kind: "to_do", checked: true}, block{kind: "to_do"}, block{kind: bullet}
	var blocks []block
	if r.Text != "" {
		blocks = append(blocks, block{kind: "callout", text: r.Text})
	}
	section := func(title phrase, lists ...[]block) {
		if items := slices.Concat(lists...); len(items) > 0 {
			blocks = append(append(blocks, block{kind: "heading_2", text: title.in(lang)}), items...)
		}
	}
	section(phrase{"Results", "결과"},
		p.list(done, phrase{}, r.Summary, maxShown), p.list(done, phrase{}, r.Verification, maxShown), p.list(open, phrase{}, r.Remaining, maxShown))
	section(phrase{"Decisions / Trade-offs", "결정 / 트레이드오프"}, p.list(plain, phrase{}, r.Decisions, maxShown))
	section(phrase{"Issues / Risks", "이슈 / 리스크"}, p.list(plain, phrase{}, r.Risks, maxShown))
	section(phrase{"Next Actions / Support", "다음 액션 / 지원 요청"},
		p.list(open, phrase{"Next", "다음 액션"}, r.NextActions, maxShown), p.list(open, phrase{"Support", "지원 요청"}, r.Support, maxShown))
	section(phrase{"Appendix", "부록"}, p.appendix(runArtifacts))
	return blocks
}

func (p page) appendix(runArtifacts []task.Artifact) []block {
	var toggles []block
	toggle := func(title phrase, lists ...[]block) {
		if items := slices.Concat(lists...); len(items) > 0 {
			toggles = append(toggles, block{kind: "toggle", text: title.in(p.lang), children: items})
		}
	}
	toggle(phrase{"Work Snapshot", "작업 한눈에"},
		p.bullets(phrase{"Context", "배경"}, p.Context), p.bullets(phrase{"Scope", "범위"}, p.Scope),
		p.bullets(phrase{"Approach", "접근"}, p.Approach), p.bullets(phrase{"State", "상태"}, p.State))
	toggle(phrase{"Developer Evidence", "개발 근거"},
		p.bullets(phrase{"Highlight", "핵심"}, p.Highlights...), p.bullets(phrase{"Change", "주요 변경"}, p.Changes...),
		p.bullets(phrase{"Note", "구현 메모"}, p.Notes...))
	toggle(phrase{"Prompt Outputs / Verification Artifacts", "프롬프트 결과물 / 검증 산출물"}, p.bullets(phrase{}, p.Outputs...))
	toggle(phrase{"Original Requests", "원문 요청"}, p.bullets(phrase{}, p.Prompts...))
	artifact := phrase{"Artifact", "산출물"}
	toggle(phrase{"Command / File / Commit Evidence", "명령 / 파일 / 커밋 근거"},
		p.bullets(phrase{"Modified", "수정"}, p.paths(entry.Modified)), p.bullets(phrase{"Created", "생성"}, p.paths(entry.Created)),
		p.bullets(phrase{"Deleted", "삭제"}, p.paths(entry.Deleted)), p.bullets(phrase{"Command", "명령"}, p.commands()...),
		p.bullets(phrase{"Branch", "브랜치"}, p.Branch), p.bullets(phrase{"Commit", "커밋"}, p.commits()...),
		p.bullets(phrase{"Lines", "변경 줄"}, p.lines()), p.bullets(phrase{"Error", "오류"}, p.Errors...),
		p.bullets(artifact, describeArtifacts(p.Artifacts)...), p.bullets(artifact, describeArtifacts(runArtifacts)...))
	return toggles
}

func (p page) bullets(label phrase, items ...string) []block {
	return p.list(block{kind: bullet}, label, items, maxListed)
}

// list makes a block like the model of each item, and says how many did not fit.
func (p page) list(model block, label phrase, items []string, limit int) []block {
	var blocks []block
	for i, item := range items {
		if i == limit {
			more := phrase{"… and %d more: git diary show %s", "… 외 %d개: git diary show %s"}
			return append(blocks, block{kind: bullet, text: fmt.Sprintf(more.in(p.lang), len(items)-limit, p.ID)})
		}
		if p.Kind == entry.KindWork {
			item = clip.OneLine(item)
		}
		model.text = item
		if label != (phrase{}) {
			model.text = label.in(p.lang) + ": " + item
		}
		if item != "" {
			blocks = append(blocks, model)
		}
	}
	return blocks
}

func (p page) paths(change entry.Change) string {
	var paths []string
	for _, file := range p.Files {
		if file.Change == change {
			paths = append(paths, file.Path)
		}
	}
	if len(paths) > maxListed {
		paths = append(paths[:maxListed], fmt.Sprintf("(+%d)", len(paths)-maxListed))
	}
	return strings.Join(paths, ", ")
}

// commands leaves out those that only look around.
func (p page) commands() (commands []string) {
	for _, command := range p.Commands {
		program, _, _ := strings.Cut(command.Command, " ")
		looks := slices.Contains([]string{"cat", "ls", "pwd", "echo", "cd", "which", "type", "file", "head", "tail", "wc", "clear"}, program)
		if !looks || strings.ContainsAny(command.Command, "&|;>\n") {
			commands = append(commands, command.Command)
		}
	}
	return commands
}

// commits lists those that git knew, and then the hashes that it did not.
func (p page) commits() (commits []string) {
	for _, commit := range p.Commits {
		commits = append(commits, commit.Hash[:min(len(commit.Hash), 12)]+" "+commit.Subject)
	}
	for _, given := range p.CommitHashes {
		hash, _, _ := strings.Cut(strings.ToLower(given), " ")
		if !slices.ContainsFunc(p.Commits, func(commit entry.Commit) bool { return strings.HasPrefix(commit.Hash, hash) }) {
			commits = append(commits, given)
		}
	}
	return commits
}

func (p page) lines() string {
	if p.LinesAdded+p.LinesRemoved == 0 {
		return ""
	}
	return fmt.Sprintf("+%d / -%d", p.LinesAdded, p.LinesRemoved)
}

func describeArtifacts(artifacts []task.Artifact) (lines []string) {
	for _, artifact := range artifacts {
		line := artifact.Path
		if artifact.Kind != "" {
			line = artifact.Kind + ": " + line
		}
		if artifact.Summary != "" {
			line += " - " + artifact.Summary
		}
		if artifact.SHA256 != "" {
			line += fmt.Sprintf(" (sha256: %.12s)", artifact.SHA256)
		}
		lines = append(lines, line)
	}
	return lines
}

// fit cuts the texts of a body until it leaves room in a request for the row's cells.
func fit(blocks []block) []block {
	const room = api.MaxRequestBytes - 80_000
	for units := api.MaxText; ; units /= 2 {
		cut := cutBlocks(blocks, units)
		if data, _ := api.Encode(blockObjects(cut)); len(data) <= room {
			return cut
		}
	}
}

func cutBlocks(blocks []block, units int) []block {
	blocks = slices.Clone(blocks)
	for i, b := range blocks {
		limit := units
		if b.kind == "callout" {
			limit *= 10 // it may be the whole of a note
		}
		blocks[i].text, blocks[i].children = api.Cut(b.text, limit), cutBlocks(b.children, units)
	}
	return blocks
}

func blockObjects(blocks []block) []api.Object {
	objects := []api.Object{}
	for _, b := range blocks {
		content := api.Object{"rich_text": api.RichText(b.text)}
		switch b.kind {
		case "callout":
			content["icon"] = api.Object{"type": "emoji", "emoji": "📌"}
		case "to_do":
			content["checked"] = b.checked
		case "toggle":
			content["children"] = blockObjects(b.children)
		}
		objects = append(objects, api.Object{"object": "block", "type": b.kind, b.kind: content})
	}
	return objects
}

// phrase is a label in both languages.
type phrase struct{ en, ko string }

func (p phrase) in(lang string) string {
	if lang == "ko" {
		return p.ko
	}
	return p.en
}
