// Adds up the entries of a saved page, by the rules of `git diary stats`.
/** @import {Entry, Group, Overview, Tokens} from "./types.js" */
import { dayOf } from "./days.js";

/** As much of a commit's hash as every source knows. */
const usualHash = 7;

/** An entry's beginning, which has no tokens, or some that it spent. @typedef {{entry: Entry, day: string, tokens?: Tokens}} Event */

/** @param {Entry} entry @returns {Event[]} */
function eventsOf(entry) {
  const day = dayOf(entry.time);
  const spending = entry.spent
    ? Object.entries(entry.spent).map(([day, tokens]) => ({ entry, day, tokens }))
    : (entry.tokens ?? []).map((tokens) => ({ entry, day, tokens }));
  return [{ entry, day }, ...spending];
}

/** @param {string} name @param {Event[]} events @returns {Group} */
function sum(name, events) {
  const tokens = { input: 0, cache_read: 0, cache_write: 0, output: 0 };
  const group = { name, entries: 0, lines_added: 0, lines_removed: 0, tokens };
  for (const { entry, tokens: used } of events) {
    if (used) {
      tokens.input += used.input;
      tokens.cache_read += used.cache_read;
      tokens.cache_write += used.cache_write;
      tokens.output += used.output;
    } else {
      group.entries++;
      group.lines_added += entry.added;
      group.lines_removed += entry.removed;
    }
  }
  return group;
}

/** @param {Event[]} events @param {(event: Event) => string | string[] | undefined} namesOf */
function groups(events, namesOf) {
  const pairs = events.flatMap((event) => [namesOf(event) ?? []].flat().map((name) => ({ name, event })));
  return [...Map.groupBy(pairs, (pair) => pair.name)]
    .map(([name, named]) => sum(name, named.map((pair) => pair.event)))
    .sort((a, b) => b.entries - a.entries || a.name.localeCompare(b.name));
}

/** @param {Entry[]} ofAnyDay @param {{from?: string, to?: string}} period @returns {Overview} */
export function overviewOf(ofAnyDay, { from, to }) {
  const events = ofAnyDay.flatMap(eventsOf).filter(({ day }) => (!from || day >= from) && (!to || day <= to));
  const entries = events.filter((event) => !event.tokens).map((event) => event.entry);
  const changes = entries.flatMap(({ project = "", files = [] }) =>
    files.filter((file) => !file.seen).map((file) => ({ project, origin: file.origin, path: file.repo_path })));
  const files = [...Map.groupBy(changes, (file) => `${file.origin}\0${file.path}`).values()]
    .map((same) => ({ ...same[0], entries: same.length })).sort((a, b) => b.entries - a.entries);
  const commits = entries.flatMap(({ origin, commits = [] }) =>
    commits.map((commit) => `${commit.origin ?? origin}\0${commit.hash.slice(0, usualHash) || commit.subject}`));
  const days = groups(events, (event) => event.day).sort((a, b) => a.name.localeCompare(b.name));
  return {
    totals: {
      ...sum("", events), days: days.filter((day) => day.entries > 0).length, files: files.length, commits: new Set(commits).size,
      sessions: new Set(entries.map((entry) => entry.session).filter(Boolean)).size,
    },
    days,
    projects: groups(events, ({ entry }) => entry.project),
    categories: groups(events, ({ entry }) => entry.categories),
    agents: groups(events, ({ entry }) => entry.agent),
    members: groups(events, ({ entry }) => entry.member),
    files: files.slice(0, 50),
  };
}
