// Answers the questions of a saved page from the entries that it holds.
/** @import {Entry, Params, Task} from "./types.js" */
import { boot } from "./boot.js";
import { dayOf, period } from "./days.js";
import { prose } from "./dom.js";
import { filtersOf } from "./route.js";
import { overviewOf } from "./sums.js";
import { t } from "./words.js";

const { saved } = boot;
const pageSize = 50;
const journalKinds = ["journal", "reflection"];

/** @param {string} text */
const fold = (text) => text.toLowerCase().replace(/[^\0-\x7f]/g, (letter) => {
  const bare = letter.normalize("NFD").replace(/\p{M}/gu, "");
  return bare.length === 1 ? bare : letter;
});

/** @param {Entry} entry @param {Params} params */
function matches(entry, params) {
  const { from, to } = period(params, saved.choices.today);
  /** @param {string} name @param {(string | undefined)[]} values */
  const has = (name, ...values) => !params[name] || values.some((value) => value?.toLowerCase() === params[name].toLowerCase());
  return has("project", entry.project, entry.origin) && has("category", ...entry.categories ?? []) && has("agent", entry.agent) &&
    has("member", entry.member) && has("kind", entry.kind) && has("branch", entry.branch) && has("diary", entry.diary) &&
    (entry.session ?? "").startsWith(params.session ?? "") && (!from || dayOf(entry.time) >= from) && (!to || dayOf(entry.time) <= to);
}

/** @param {Params} params @returns {Entry[]} */
const chosen = (params) => saved.entries.filter((/** @type {Entry} */ entry) => matches(entry, params));

/** @param {Params} params */
const work = (params) => chosen(params).filter((entry) => params.kind || saved.by_kind || !journalKinds.includes(entry.kind));

/** @template T @param {T[]} all @param {Params} params */
function paged(all, params) {
  const end = (+params.page || 1) * pageSize;
  return { items: all.slice(end - pageSize, end), more: all.length > end };
}

/** @param {Params} params */
function timeline(params) {
  const found = work(params).filter((entry) => !params.commits || entry.commits?.length);
  if (!params.path) return found;
  return found.map((entry) => ({
    ...entry,
    matched: (entry.files ?? []).filter((file) => (params.exact
      ? file.repo_path === params.path && file.origin === (params.origin ?? "")
      : fold(file.path).includes(fold(params.path)))).map((file) => file.path),
  })).filter((entry) => entry.matched.length);
}

/** @type {Map<Entry, {field: string, text: string, folded: string}[]>} */
const passages = new Map();

/** @param {Entry} entry */
function passagesOf(entry) {
  /** @param {(string | undefined)[]} [texts] */
  const plain = (texts) => texts?.map((html) => prose(html ?? "").textContent);
  const known = passages.get(entry) ?? Object.entries({
    text: plain([entry.text_html]), prompt: plain(entry.prompts_html), summary: entry.summary, reply: plain(entry.replies_html),
    title: [entry.title], commit: entry.commits?.map((commit) => `${commit.hash} ${commit.subject}`),
    file: entry.files?.map((file) => file.path), command: entry.commands?.map((run) => run.command), error: entry.errors,
    task: entry.tasks?.map((task) => task.subject), project: [entry.project], branch: [entry.branch],
  }).map(([field, texts]) => {
    const text = (texts ?? []).join(" ").replace(/\s+/g, " ").normalize();
    return { field, text, folded: fold(text) };
  });
  passages.set(entry, known);
  return known;
}

/** @param {{field: string, text: string, folded: string}} passage @param {string[]} words */
function excerpt({ field, text, folded }, words) {
  const anyWord = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`);
  const start = Math.max(0, folded.search(anyWord) - 60);
  let at = start;
  const parts = folded.slice(start, start + 220).split(anyWord).map((part) => text.slice(at, at += part.length));
  if (start > 0) parts[0] = `…${parts[0]}`;
  if (at < text.length) parts[parts.length - 1] += "…";
  return { field, parts };
}

/** @param {Params} params */
function search(params) {
  const terms = fold((params.q ?? "").normalize()).match(/"[^"]+"|\S+/g) ?? [];
  const words = terms.map((word) => word.replace(/^"|["*]$/g, "") || word);
  return chosen(params).flatMap((entry) => {
    const holding = words.map((word) => passagesOf(entry).find((passage) => passage.folded.includes(word)));
    return holding[0] && holding.every(Boolean) ? [{ ...entry, excerpt: excerpt(holding[0], words) }] : [];
  });
}

/** @param {Params} params */
function sessions(params) {
  return [...Map.groupBy(work(params).filter((entry) => entry.session), (entry) => entry.session)]
    .map(([id, turns]) => ({ id, first: { ...turns.at(-1), title: turns[0].session_title }, last: turns[0].time, entries: turns.length }));
}

/** @param {Params} params */
function find({ id, by }) {
  const found = saved.entries.find((/** @type {Entry} */ entry) => id && entry.id.startsWith(id) && (!by || entry.member === by));
  if (!found) throw new Error(t("This file does not hold that entry.", "이 파일에는 해당 기록이 없습니다."));
  return found;
}

/** @param {Params} params */
const narrowed = (params) => Object.keys(filtersOf(params)).length > 0;

/** @type {Record<string, (params: Params) => unknown>} */
const answers = {
  overview: (params) => (narrowed(params)
    ? overviewOf(work({ ...params, days: "", from: "", to: "" }), period(params, saved.choices.today))
    : saved.overview),
  hours: (params) => (narrowed(params) ? null : saved.hours),
  timeline: (params) => paged(timeline(params), params),
  search: (params) => paged(search(params), params),
  sessions: (params) => paged(sessions(params), params),
  session: (params) => paged(work({ session: params.id }).reverse(), params),
  journal: (params) => paged(chosen(params).filter((entry) => journalKinds.includes(entry.kind)), params),
  entry: find,
  revisions: (params) => find(params).revisions ?? [],
  report: (params) => saved.reports[params.form] ?? null,
  tasks(params) {
    const ids = new Set(chosen(params).map((entry) => entry.id));
    return [...Map.groupBy(saved.tasks.filter((/** @type {Task} */ task) => ids.has(task.id)), (task) => task.status)]
      .map(([status, tasks]) => ({ status, total: tasks.length, ...paged(tasks, params) }));
  },
};

/** @param {string} question @param {Params} params */
export const answer = (question, params) => (question in answers ? answers[question](params) : saved[question]);
