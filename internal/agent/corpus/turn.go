package corpus

import (
	"fmt"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// intent is a kind of prompt, named after its rule in the phrases.
type intent struct {
	name           string
	first, later   float64 // its weight as a session's first prompt, and as any other
	edits, commits float64 // the shares of its turns that do so
	effort         float64
	follows        string // the rule for the end of the reply before, where its point lies
}

var intents = []intent{
	{name: "request", first: 55, later: 7, edits: 0.75, commits: 0.08, effort: 1.7},
	{name: "question", first: 30, later: 30, edits: 0.15, effort: 0.9},
	{name: "nudge", later: 2.5, edits: 0.05, effort: 0.5},
	{name: "correction", later: 25, edits: 0.7, commits: 0.06, effort: 0.6},
	{name: "tweak", later: 1.5, edits: 0.85, commits: 0.06, effort: 0.5},
	{name: "assent", later: 13, edits: 0.65, commits: 0.12, effort: 0.9, follows: "offer"},
	{name: "choice", later: 7, edits: 0.75, commits: 0.08, effort: 1.1, follows: "menu"},
	{name: "ship", later: 5.5, commits: 1, effort: 0.2},
	{name: "paste", first: 6, later: 2.4, edits: 0.6, commits: 0.08, effort: 1.2},
	{name: "slash", first: 9, later: 2, edits: 0.2, commits: 0.1, effort: 1.3},
}

// carryOut is the intent of a session that starts with another's plan.
var carryOut = intent{name: "plan", edits: 1, commits: 0.25, effort: 3.5}

// turn is the one being written.
type turn struct {
	marker  Marker
	planted Planted
	file    *file // the one in focus
}

// converse writes a session's turns. Unless it is the last, it may end in a plan for the next.
func (g *generator) converse(turns int, isLast bool) {
	next := weighted(g.prose, intents, func(i intent) float64 { return i.first })
	if g.handover != nil {
		next = carryOut
	}
	for left := turns - 1; left >= 0; left-- {
		current := next
		next = weighted(g.prose, intents, func(i intent) float64 { return i.later })
		g.ask(current)
		switch {
		case left > 0:
			g.answer(current, next.follows)
		case !isLast && current != carryOut && g.chance(0.14):
			g.handOver()
		default:
			g.answer(current, "")
		}
		g.truth.Markers = append(g.truth.Markers, g.marker)
	}
}

// uniqueWord is one that no phrase and no other turn has.
func (g *generator) uniqueWord(prefix string) string {
	return fmt.Sprintf("%s%08x", prefix, uint32(len(g.truth.Markers)+1)*2654435761)
}

func (g *generator) ask(i intent) {
	g.counts.Turns++
	g.wait(5 * time.Minute)
	g.values["day"], g.values["minute"] = g.now.Format(time.DateOnly), g.now.Format("15:04")
	g.focus(g.someFile())
	g.marker = Marker{Session: g.id, Project: g.project.name, Folder: g.folder, Branch: g.branch, Transcript: g.path, Time: g.now}
	var tail string
	if g.isForTests() || i.name == "paste" {
		g.marker.Word = g.uniqueWord("zq")
		tail = " " + g.marker.Word
	}
	g.planted = g.plant(g.marker.Word)
	tail = g.planted.after("prompt", tail)

	var key string
	switch i.name {
	case "plan":
		plan := g.handover.plan + tail
		key = g.user("Implement the following plan:\n\n"+plan+"\n\nIf you need specific details from before exiting plan mode (like exact code snippets, "+
			"error messages, or content you generated), read the full transcript at: "+g.handover.transcript, `,"planContent":`+quote(plan))
		g.handover = nil
	case "slash":
		key = g.user(fmt.Sprintf("<command-message>%s</command-message>\n<command-name>/%[1]s</command-name>\n<command-args>%s</command-args>",
			g.say("slash"), g.pick("", g.values["package"])+tail), "")
		g.user(g.say("brief"), `,"isMeta":true`)
	default:
		key = g.user(g.say(i.name)+tail, "")
	}
	g.marker.ID = entry.DeriveID("claude", key)
}

// answer does a turn's work, and ends its last reply by a rule, if one is named.
func (g *generator) answer(i intent, ending string) {
	effort := i.effort * g.spread(0.9)
	if g.options.Light {
		effort /= 5
	}
	g.investigate(effort)
	conclusion := "explanation"
	if g.chance(i.edits) {
		g.implement(effort)
		conclusion = "summary"
	}
	commits := g.chance(i.commits)
	if commits {
		g.commit()
	}
	var reply string
	switch {
	case i.name == "ship":
		reply = g.say("committed")
	case commits:
		reply = g.say(conclusion) + "\n\n" + g.say("committed")
	default:
		reply = g.say(conclusion)
	}
	reply = g.planted.after("reply", reply)
	if ending != "" {
		reply += "\n\n" + g.say(ending)
	}
	g.respond(reply)
}

// handOver ends a session as "clear the context and carry out the plan" does: the plan is stored as refused.
func (g *generator) handOver() {
	g.investigate(1)
	plan := g.say("plan")
	g.respond(g.planted.after("reply", "The plan is ready."), call{name: "ExitPlanMode", input: `{"plan":` + quote(plan) + `}`, output: refusal + stopAndWait, failed: true})
	g.line("user", g.uuid(), `"message":{"role":"user","content":[{"type":"text","text":"[Request interrupted by user for tool use]"}]}`)
	g.handover = &handover{project: g.project, plan: plan, transcript: home + ".claude/projects/" + g.folderName() + "/" + g.id + ".jsonl"}
}
