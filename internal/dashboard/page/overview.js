// The first view: totals, the year, trends and rankings. Each figure leads to its entries.
/** @import {Child, FileCount, Group, Overview, Params, View} from "./types.js" */
import { ask, choices } from "./api.js";
import { hoursChart, linesChart, perStep, tokensChart } from "./charts.js";
import { h, later } from "./dom.js";
import { heatMap } from "./heatmap.js";
import { card, nothingMatches } from "./parts.js";
import { link } from "./route.js";
import { seal } from "./trust.js";
import { allTokens, compact, dates, number, t, term } from "./words.js";

/** @type {View} */
export const overview = {
  filtered: true,
  title: () => t("Overview", "개요"),
  load: (params) => ask("overview", params),
  /** @param {Overview} data @param {Params} params */
  render(data, params) {
    if (data.days.length === 0) return nothingMatches();
    /** @type {Promise<Record<string, number> | null>} seconds by day */
    const hours = ask("hours", params);
    /** @param {string} title @param {Child} chart */
    const trend = (title, chart) => card([title, h("span.soft", {}, perStep(data.days))], h("div.plot", {}, chart));
    return [
      h("div.byline", {}, h("span.soft", {}, dates(data.days[0].name, data.days[data.days.length - 1].name)), seal()),
      totals(data.totals, hours),
      data.totals.entries > 0 && heatMap(data.days.filter((day) => day.entries > 0), params),
      h("div.columns", {},
        trend(t("Active hours", "활동 시간"), later(hours, (seconds) => (seconds ? hoursChart(data.days, seconds) : hoursUnknown()))),
        trend(t("Tokens", "토큰"), tokensChart(data.days)),
        trend(t("Lines", "코드 줄"), linesChart(data.days))),
      h("div.columns", {},
        ranking(t("Projects", "프로젝트"), "project", data.projects),
        ranking(t("Categories", "카테고리"), "category", data.categories, term),
        h("div.stack", {},
          ranking(t("Agents", "에이전트"), "agent", data.agents),
          ranking(choices.shared ? t("Members", "멤버") : t("Member", "멤버"), "member", data.members))),
      data.files.length > 0 &&
        card([t("Most changed files", "자주 바뀐 파일"), h("a", { href: link("files") }, t("More", "더 보기"))], fileBars(data.files.slice(0, 10))),
    ];
  },
};

const hoursUnknown = () => h("p.soft", {}, t(
  "A saved file has the hours of all its entries only. To filter them, run “git diary dashboard --serve”.",
  "저장된 파일에는 전체 활동 시간만 들어 있습니다. 필터를 적용하려면 “git diary dashboard --serve”를 실행하세요."));

/** @param {Overview["totals"]} sums @param {Promise<Record<string, number> | null>} hours */
function totals(sums, hours) {
  /** @param {string} name @param {number} n @param {string} [sign] */
  const figure = (name, n, sign = "") => h("data", { value: n, "data-total": name, title: number(n) }, sign, n < (sign ? 1e4 : 1e6) ? number(n) : compact(n));
  /** @param {string} label @param {string} href @param {...Child} value */
  const tile = (label, href, ...value) => h("a", { href }, h("span.soft", {}, label), h("strong", {}, value));
  const all = link("timeline");
  const active = later(hours, (seconds) => seconds
    ? number(Math.round(Object.values(seconds).reduce((sum, day) => sum + day, 0) / 360) / 10) : "–", "…");
  return h("div.totals", {},
    tile(t("Entries", "기록"), all, figure("entries", sums.entries)),
    tile(t("Sessions", "세션"), link("sessions"), figure("sessions", sums.sessions)),
    tile(t("Active days", "활동일"), all, figure("days", sums.days)),
    tile(t("Active hours", "활동 시간"), all, active),
    tile(t("Commits", "커밋"), link("timeline", { commits: "1" }), figure("commits", sums.commits)),
    tile(t("Files", "파일"), link("files"), figure("files", sums.files)),
    tile(t("Tokens", "토큰"), all, figure("tokens", allTokens(sums.tokens))),
    tile(t("Lines", "코드 줄"), all,
      h("span.good", {}, figure("lines_added", sums.lines_added, "+")), " ", h("small.bad", {}, figure("lines_removed", sums.lines_removed, "−"))));
}

/** @param {{href: string, label: Child, entries: number}[]} items largest first @param {number} most */
function bars(items, most) {
  return h("ol.bars", {}, items.map(({ href, label, entries }) => h("li", {},
    h("a", { href, style: { "--share": `${(100 * entries) / most}%` } }, h("span.name", {}, label), h("span.soft", {}, number(entries))))));
}

/** @param {string} title @param {string} filter @param {Group[]} groups @param {(name: string) => string} [word] */
function ranking(title, filter, groups, word = (name) => name) {
  const shown = 8;
  const items = groups.filter((group) => group.entries > 0)
    .map(({ name, entries }) => ({ href: link("timeline", { [filter]: name }), label: word(name), entries }));
  return items.length > 0 && card(title, bars(items.slice(0, shown), items[0].entries), items.length > shown &&
    h("details", { "data-key": filter }, h("summary", {}, t(`${items.length - shown} more`, `${items.length - shown}개 더`)),
      bars(items.slice(shown), items[0].entries)));
}

/** @param {FileCount[]} files */
export function fileBars(files) {
  return h("div.split", {}, bars(files.map(({ project, origin, path, entries }) => ({
    href: link("files", { path, origin, exact: "1" }), label: [h("code", {}, path), " ", h("span.soft", {}, project)], entries,
  })), files[0].entries));
}
