// The shapes of the server's answers. Times are RFC 3339 in the diary's zone, and days are YYYY-MM-DD.

/**
 * @typedef {Record<string, string>} Params
 * @typedef {Node | string | number | false | null | undefined | Array<any>} Child
 *
 * @typedef {object} View
 * @property {(data: any, params: Params) => string} title
 * @property {string} [tab] the tab that it belongs to, if not its own
 * @property {boolean} [filtered] whether the filters apply
 * @property {(params: Params) => Params} [unset] what a filter means while it is not set, if not "all"
 * @property {(params: Params) => HTMLElement | undefined} [tools] a control beside the title, which may outlive a redraw
 * @property {(params: Params) => Promise<any>} load
 * @property {(data: any, params: Params) => Child} render
 *
 * @typedef {{model?: string, input: number, cache_read: number, cache_write: number, output: number}} Tokens
 * @typedef {{hash: string, subject: string, origin?: string}} Commit
 *
 * @typedef {object} Card an entry as a list shows it
 * @property {string} id
 * @property {string} kind
 * @property {string} diary
 * @property {string} member
 * @property {string} time
 * @property {string} title
 * @property {string} [done]
 * @property {number} added
 * @property {number} removed
 * @property {string} [project]
 * @property {string} [agent]
 * @property {string[]} [categories]
 * @property {Commit[]} [commits]
 * @property {string[]} [matched] the files by which it was found
 * @property {{field: string, parts: string[]}} [excerpt] every second part is a match
 *
 * @typedef {{path: string, change: string, added: number, removed: number, seen?: boolean, origin: string, repo_path: string}} FileChange
 *
 * @typedef {object} Details
 * @property {number} seconds
 * @property {string} [origin]
 * @property {string} [branch]
 * @property {string} [session]
 * @property {string} [session_title]
 * @property {string} [cwd]
 * @property {string} [source]
 * @property {string} [resume]
 * @property {string} [text_html]
 * @property {string[]} [prompts_html]
 * @property {string[]} [replies_html]
 * @property {string[]} [summary]
 * @property {FileChange[]} [files]
 * @property {{command: string, exit?: number}[]} [commands]
 * @property {string[]} [errors]
 * @property {{subject: string, status: string}[]} [tasks]
 * @property {Tokens[]} [tokens]
 * @property {Record<string, Tokens>} [spent] by day, if any were spent after the first
 * @property {number} [masked]
 * @property {Record<string, unknown>} [fields]
 * @typedef {Card & Details} Entry
 *
 * @typedef {{commit: string, log: string, seq: number, op: string, time: string, key?: string, erased?: boolean, diff?: string}} Revision
 *
 * @typedef {{name: string, entries: number, lines_added: number, lines_removed: number, tokens: Tokens}} Group
 * @typedef {{project: string, origin: string, path: string, entries: number}} FileCount
 *
 * @typedef {object} Overview
 * @property {{entries: number, sessions: number, days: number, commits: number, files: number,
 *   lines_added: number, lines_removed: number, tokens: Tokens}} totals
 * @property {Group[]} days
 * @property {Group[]} projects
 * @property {Group[]} categories
 * @property {Group[]} agents
 * @property {Group[]} members
 * @property {FileCount[]} files
 *
 * @typedef {object} Choices what the filters offer
 * @property {string} version changes with the diary
 * @property {number} entries
 * @property {string} today
 * @property {boolean} shared
 * @property {string[]} years
 * @property {Record<string, string[]>} names by filter
 * @property {string} scope the filters of the command line
 * @property {number} unreadable
 * @property {string[]} agents the titles of those that can be recorded
 *
 * @typedef {object} Task
 * @property {string} subject
 * @property {string} status
 * @property {string} time of its last change
 * @property {string} id of the entry that last changed it
 * @property {string} member
 * @property {string} [project]
 * @property {string} [description]
 * @property {string} [owner]
 * @property {string[]} [blocked_by]
 *
 * @typedef {{diary?: string, commit: string, entry: string, member?: string, what: string}} Finding
 * @typedef {{name: string, ok: boolean, signed: boolean, encrypted: boolean, commits: number, erased: number}} Audited
 * @typedef {{ok: boolean, commits: number, checkpoint: string, checked: string, stale: boolean,
 *   reach?: Record<string, number>, problems: Finding[], notes?: Finding[], diaries: Audited[]}} Audit
 * @typedef {{diary: string, id: string, role: string, status: string, keys: string[], synced?: string}} Member
 */
export {};
