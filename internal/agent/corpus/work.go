package corpus

import (
	"fmt"
	"strconv"
)

const (
	refusal = "The user doesn't want to proceed with this tool use. The tool use was rejected " +
		"(eg. if it was a file edit, the new_string was NOT written to the file). "
	stopAndWait = "STOP what you are doing and wait for the user to tell you how to proceed."
)

// act makes calls, often with a word on why.
func (g *generator) act(calls ...call) {
	var narration string
	if g.chance(0.8) {
		narration = g.say("narration")
	}
	g.respond(narration, calls...)
}

// investigate is how every turn starts. An effort of 1 is that of an average turn.
func (g *generator) investigate(effort float64) {
	if !g.isForTests() {
		for range g.round(0.12 * effort) {
			g.delegate()
		}
	}
	g.explore(0.7 * effort)
	if g.planted.Place == "command" {
		g.act(g.bash("make check "+g.planted.Text, "ok", 0))
	}
	if g.chance(0.04) {
		g.queuePrompt()
	}
	if g.chance(0.017) {
		g.refuse()
	}
	if g.chance(0.018) {
		g.askUser()
	}
}

// explore reads, searches and runs what changes nothing, up to three calls at once.
func (g *generator) explore(effort float64) {
	for left := g.round(6 * effort); left > 0; {
		calls := make([]call, min(left, 1+g.rank(3)))
		for i := range calls {
			g.focus(g.someFile())
			switch draw := g.Float64(); {
			case draw < 0.40:
				calls[i] = g.read()
			case draw < 0.665:
				calls[i] = g.grep()
			default:
				calls[i], _ = g.run(inquiries)
			}
		}
		g.act(calls...)
		left -= len(calls)
	}
}

// implement edits files, checks the result, and mends what a check finds.
func (g *generator) implement(effort float64) {
	if g.chance(0.01) {
		plan := quote(g.say("plan"))
		g.act(call{name: "ExitPlanMode", input: `{"plan":` + plan + `}`, output: "User has approved your plan. You can now start coding.", detail: `{"plan":` + plan + `}`})
	}
	var tasks []string
	if effort > 1.5 {
		for range min(8, g.round(0.75*effort)) {
			tasks = append(tasks, g.createTask())
		}
	}
	if len(tasks) == 0 {
		g.change(effort)
	}
	for _, id := range tasks {
		g.updateTask(id, "pending", "in_progress")
		g.change(effort / float64(len(tasks)))
		g.updateTask(id, "in_progress", "completed")
	}
}

func (g *generator) change(effort float64) {
	for range g.round(0.23 * effort) {
		g.act(g.write())
	}
	for i := range max(1, g.round(3.8*effort)) {
		if i == 0 || g.chance(0.35) {
			g.focus(g.someFile())
			if g.chance(0.5) {
				g.act(g.read())
			}
		}
		g.act(g.edit())
	}
	for range g.round(2.4 * effort) {
		check, found := g.run(checks)
		g.act(check)
		if found {
			g.act(g.edit())
		}
	}
}

func (g *generator) createTask() (id string) {
	g.tasks++
	id = strconv.Itoa(g.tasks)
	subject := g.say("task")
	g.respond("", call{
		name: "TaskCreate", input: fmt.Sprintf(`{"subject":%s,"description":%s,"activeForm":%s}`, quote(subject), quote(g.say("stage")), quote("Working on "+g.subject)),
		output: "Task #" + id + " created successfully: " + subject, detail: fmt.Sprintf(`{"task":{"id":"%s","subject":%s}}`, id, quote(subject)),
	})
	return id
}

func (g *generator) updateTask(id, from, to string) {
	g.respond("", call{
		name: "TaskUpdate", input: fmt.Sprintf(`{"taskId":"%s","status":"%s"}`, id, to), output: "Updated task #" + id + " status",
		detail: fmt.Sprintf(`{"success":true,"taskId":"%s","updatedFields":["status"],"statusChange":{"from":"%s","to":"%s"}}`, id, from, to),
	})
}

// queuePrompt is the user typing while a call runs.
func (g *generator) queuePrompt() {
	const operation = `{"type":"queue-operation","operation":"%s","timestamp":"%s","sessionId":"%s"%s}`
	read := g.read()
	id := g.request("", read)[0]
	g.note(operation, "enqueue", g.stamp(), g.id, `,"content":`+quote(g.say("interjection")))
	g.result(id, read)
	g.note(operation, "remove", g.stamp(), g.id, "")
}

// refuse is the user turning a command down, with a reason.
func (g *generator) refuse() {
	g.act(call{
		name: "Bash", input: `{"command":` + quote(g.say("test")) + `}`, failed: true,
		output: refusal + "To tell you how to proceed, the user said:\n" + g.say("objection"),
	})
}

func (g *generator) askUser() {
	question, first, second := g.say("offer"), g.say("task"), g.say("task")
	answer := first
	if g.chance(0.4) {
		answer = g.say("correction")
	}
	asked := fmt.Sprintf(`"questions":[{"question":%s,"header":"Approach","options":[{"label":%s,"description":%s},{"label":%s,"description":%s}],"multiSelect":false}]`,
		quote(question), quote(first), quote(g.say("sentence")), quote(second), quote(g.say("sentence")))
	g.act(call{
		name: "AskUserQuestion", input: "{" + asked + "}", detail: fmt.Sprintf(`{%s,"answers":{%s:%s}}`, asked, quote(question), quote(answer)),
		output: fmt.Sprintf(`User has answered your questions: "%s"="%s". You can now continue with the user's answers in mind.`, question, answer),
	})
}
