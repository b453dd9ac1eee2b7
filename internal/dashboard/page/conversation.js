// The views that show whole entries one after another: a session and the journal.
/** @import {Entry, Params, View} from "./types.js" */
import { ask } from "./api.js";
import { h, prose } from "./dom.js";
import { deeds, exchange } from "./entry.js";
import { titleOf } from "./lists.js";
import { card, copyable, notice, nothingMatches, pager } from "./parts.js";
import { entryLink } from "./route.js";
import { duration, longDate, moment, t, term } from "./words.js";

/** @param {Entry} e */
function turn(e) {
  const done = deeds(e);
  return h("article.turn.stack", {},
    h("a.when", { href: entryLink(e) }, moment(e.time), e.seconds > 0 && ` · ${duration(e.seconds)}`),
    exchange(e),
    done.length > 0 && h("details", { "data-key": e.id }, h("summary", {}, done.map((part) => part.title).join(" · ")),
      h("div.stack", {}, done.map(({ title, body }) => card(title, body)))));
}

/** @type {View} */
export const session = {
  tab: "sessions",
  title: ({ items }) => items[0]?.session_title || t("Session", "세션"),
  load: ({ id, page }) => ask("session", { id, page }),
  /** @param {{items: Entry[], more: boolean}} page @param {Params} params */
  render({ items, more }, params) {
    const last = items.at(-1);
    if (!last) return nothingMatches();
    return [
      h("div.about", {}, [last.project, last.branch, last.member, last.agent].map((word, i) => word && h(i ? "span" : "span.project", {}, word))),
      items.map(turn), pager(more, params), last.resume && card(t("Resume this chat", "이어서 하기"), copyable(last.resume)),
    ];
  },
};

/** @type {View} */
export const journal = {
  filtered: true,
  title: () => t("Journal", "일지"),
  load: (params) => ask("journal", params),
  /** @param {{items: Entry[], more: boolean}} page @param {Params} params */
  render: ({ items, more }, params) => [
    items.length === 0 && notice(
      h("p", {}, t("No journal entries or reflections here. This writes the story of your recent sessions:", "일지나 회고가 없습니다. 다음 명령으로 최근 세션의 이야기를 쓸 수 있습니다.")),
      copyable("git diary journal")),
    items.map((e) => h("article.story", {},
      h("div.about", {}, h("span", {}, longDate(e.time)), e.project && h("span.project", {}, e.project), h("span.tag", {}, term(e.kind))),
      h("h2", {}, h("a", { href: entryLink(e) }, titleOf(e))), prose(e.text_html ?? ""))),
    pager(more, params),
  ],
};
