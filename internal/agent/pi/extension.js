// Tells git-diary when Pi's sessions and turns begin and end. It sends no text of theirs, and changes no prompt or tool.
import { spawn } from "node:child_process"

const [program, ...args] = ["git-diary", "hook", "pi"]

// How long Pi waits for a hook that hangs, in milliseconds. A session's start may read the diary.
const PATIENCE = 1000
const PATIENCE_AT_START = 4000

/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionAPI} Pi */
/** @typedef {import("@earendil-works/pi-coding-agent").ExtensionContext} Context */
/** @typedef {{systemMessage?: unknown, hookSpecificOutput?: {additionalContext?: unknown}}} Reply */

/**
 * Runs the hook, and gives what it printed. One that is slow goes on alone, since it may be noting a skipped turn.
 * @param {object} payload
 * @param {number} patience
 * @returns {Promise<string>}
 */
function run(payload, patience) {
  return new Promise((resolve) => {
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"], detached: true, windowsHide: true })
    let output = ""
    const leave = () => {
      clearTimeout(timer)
      child.stdout?.destroy()
      child.unref()
      resolve(output)
    }
    const timer = setTimeout(leave, patience)
    child.on("error", leave).on("close", leave)
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  })
}

/** @param {Pi} pi */
export default function (pi) {
  /** @type {string[]} what the model is to be told with the next prompt */
  let context = []
  let started = Promise.resolve()

  /**
   * @param {{type: string}} event
   * @param {Context} ctx
   * @param {number} patience
   */
  async function tell(event, ctx, patience) {
    try {
      const session = ctx.sessionManager
      const payload = { hook_event_name: event.type, session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd: ctx.cwd }
      if (!payload.transcript_path) return
      await started
      /** @type {Reply} */
      const reply = JSON.parse((await run(payload, patience)) || "{}")
      const text = reply.hookSpecificOutput?.additionalContext
      if (typeof text === "string") context.push(text)
      if (typeof reply.systemMessage === "string") ctx.ui.notify(reply.systemMessage, "info")
    } catch {
      // Pi would show the error, and `git diary doctor` tells it better.
    }
  }

  /** @type {(event: {type: string}, ctx: Context) => Promise<void>} */
  const hook = (event, ctx) => tell(event, ctx, PATIENCE)

  pi.on("session_start", (event, ctx) => {
    context = []
    started = tell(event, ctx, PATIENCE_AT_START)
  })
  // What is typed during a turn begins none.
  pi.on("input", (event, ctx) => (event.streamingBehavior ? undefined : hook(event, ctx)))
  pi.on("before_agent_start", () => {
    const content = context.splice(0).join("\n\n")
    return content ? { message: { customType: "git-diary", content, display: false } } : undefined
  })
  pi.on("session_compact", hook)
  pi.on("agent_settled", hook)
  pi.on("session_shutdown", hook)
}
