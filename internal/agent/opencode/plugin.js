// Tells git-diary when a turn begins and ends. The turn itself is read from opencode's database.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const [program, ...args] = ["git-diary", "hook", "opencode"]
// `git diary install --instructions` writes this file.
const instructions = "git-diary.md"

// In milliseconds: how long after a session's start its first request may wait for the diary's text, and a hook may run.
const patience = 500
const lifetime = 10_000

const skipped = ["GIT_DIARY_SKIP", "CLAUDE_DIARY_SKIP"].some(
  (name) => !["", "0", "false", "no", "off"].includes((process.env[name] ?? "").trim().toLowerCase()),
)

/** @typedef {{systemMessage?: string, hookSpecificOutput?: {additionalContext?: string}}} Reply */
/** @typedef {{type: string, metadata?: Record<string, any>}} Part */
/** @typedef {{opened?: Promise<unknown>, opening?: string, aside?: string}} Session */

/**
 * Runs the hook, which outlives opencode. It never fails.
 * @param {object} payload
 * @returns {Promise<Reply | undefined>}
 */
function run(payload) {
  return new Promise((resolve) => {
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], detached: true, windowsHide: true })
    const timer = setTimeout(() => child.kill("SIGKILL"), lifetime).unref()
    let output = ""
    for (const source of [child, child.stdin, child.stdout]) source.on("error", () => resolve(""))
    child.stdout.setEncoding("utf8").on("data", (text) => (output = (output + text).slice(0, 100_000)))
    child.on("close", () => {
      clearTimeout(timer)
      resolve(output)
    })
    child.stdin.end(JSON.stringify(payload))
    child.unref()
    child.stdout.unref?.()
  })
    .then(JSON.parse)
    .catch(() => undefined)
}

/**
 * Leaves a note with a prompt, which the model does not see.
 * @param {Part[]} parts
 * @param {{command?: string, skip?: boolean}} note
 */
function annotate(parts, note) {
  const part = parts.find(({ type }) => type === "text")
  if (part) part.metadata = { ...part.metadata, gitDiary: { ...part.metadata?.gitDiary, ...note } }
}

/**
 * Keeps a handler's failure from opencode, which would fail the prompt or the tool.
 * @param {(input: any, output: any) => unknown} handler
 * @returns {(input: any, output: any) => Promise<void>}
 */
function guarded(handler) {
  return async (input, output) => {
    try {
      await handler(input, output)
    } catch {}
  }
}

/** @param {{directory: string, client: any}} context */
export const GitDiary = async ({ directory, client }) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map()
  /** @type {Set<string>} */
  const subagents = new Set()

  /**
   * @param {string} event
   * @param {string} id
   * @param {"opening" | "aside"} [keep] where the text for the model goes
   * @param {object} [more]
   */
  async function tell(event, id, keep, more) {
    if (subagents.has(id)) return
    const session = sessions.get(id) ?? {}
    sessions.set(id, session)
    if (keep) session[keep] = undefined
    const reply = await run({ hook_event_name: event, session_id: id, cwd: directory, time: Date.now(), ...more })
    const text = reply?.hookSpecificOutput?.additionalContext
    if (keep && typeof text === "string") session[keep] = text
    if (typeof reply?.systemMessage === "string") {
      await guarded(() => client.tui.showToast({ body: { message: reply.systemMessage, variant: "info" } }))()
    }
  }

  /** @param {{id: string, parentID?: string, title?: string}} info */
  function created({ id, parentID, title = "" }) {
    if (parentID) return subagents.add(id)
    const source = /\(fork #\d+\)$/.test(title) ? "resume" : "startup"
    const told = tell("session.created", id, "opening", { source })
    sessions.get(id).opened = Promise.race([told, new Promise((resolve) => setTimeout(resolve, patience).unref())])
  }

  return {
    config: guarded((config) => {
      if (existsSync(instructions)) config.instructions = [...(config.instructions ?? []), instructions]
    }),
    event: guarded(({ event: { type, properties } }) => {
      if (type === "session.created") created(properties.info)
      if (type === "session.idle") tell(type, properties.sessionID)
      if (type === "session.compacted") tell(type, properties.sessionID, "aside")
    }),
    "chat.message": guarded(({ sessionID }, { message, parts }) => {
      tell("chat.message", sessionID, "aside", { time: message.time.created - 1 })
      if (skipped) annotate(parts, { skip: true })
    }),
    // Only what a command expands to is stored.
    "command.execute.before": guarded((input, { parts }) => {
      annotate(parts, { command: `/${input.command} ${input.arguments}`.trim() })
    }),
    "experimental.chat.system.transform": guarded(async ({ sessionID }, { system }) => {
      const session = sessions.get(sessionID)
      await session?.opened
      if (!session?.opening && !session?.aside) return
      // Some models refuse a second system message.
      system.push([system.pop(), session.opening, session.aside].filter(Boolean).join("\n\n"))
    }),
    "shell.env": guarded(({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID
    }),
    dispose: guarded(() => {
      for (const id of sessions.keys()) tell("dispose", id)
    }),
  }
}
