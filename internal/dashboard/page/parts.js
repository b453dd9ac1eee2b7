// Small pieces that several views share.
/** @import {Child, Params} from "./types.js" */
import { choices } from "./api.js";
import { boot } from "./boot.js";
import { h } from "./dom.js";
import { current, here, link } from "./route.js";
import { number, t } from "./words.js";

/** @param {Child} title @param {...Child} children */
export const card = (title, ...children) => h("section.card", {}, h("h2", {}, title), children);

/** @param {...Child} children */
export const notice = (...children) => h("div.notice", {}, children);

export const nothingMatches = () => notice(boot.saved?.entries.length < choices.entries
  ? t("None of the entries in this file match, but it holds only the newest. “git diary dashboard --serve” shows all.",
    "이 파일에는 최근 기록만 있으며, 그중 일치하는 것이 없습니다. 전체는 “git diary dashboard --serve”로 볼 수 있습니다.")
  : t("No entries match.", "일치하는 기록이 없습니다."));

/** @param {number} added @param {number} removed */
export function lineCounts(added, removed) {
  return h("span.lines", {}, added > 0 && h("span.good", {}, `+${number(added)}`), " ", removed > 0 && h("span.bad", {}, `−${number(removed)}`));
}

/** @param {string} text @param {string} [label] */
export function copyButton(text, label = t("Copy", "복사")) {
  const button = h("button", {
    "aria-live": "polite",
    click: () => navigator.clipboard.writeText(text).then(() => t("Copied", "복사됨"), () => t("Not allowed", "권한 없음")).then((result) => {
      button.textContent = result;
      setTimeout(() => (button.textContent = label), 1500);
    }),
  }, label);
  return button;
}

/** A command or the like, ready to copy. @param {string} text */
export const copyable = (text) => h("div.copyable", {}, h("code", {}, text), copyButton(text));

/** @param {boolean} more @param {Params} params */
export function pager(more, params) {
  const page = +params.page || 1;
  return (more || page > 1) && h("nav.pager", { "aria-label": t("Pages", "페이지") },
    page > 1 && h("a.button", { href: here({ page: page > 2 ? page - 1 : "" }), rel: "prev" }, t("← Previous", "← 이전")),
    h("span.soft", {}, t(`Page ${page}`, `${page}쪽`)),
    more && h("a.button", { href: here({ page: page + 1 }), rel: "next" }, t("Next →", "다음 →")));
}

/**
 * A box whose text goes into the address as it is typed. Back then undoes the whole text, not a letter.
 * @param {string} view @param {string} param
 */
export function liveInput(view, param) {
  let typing = 0;
  const input = /** @type {HTMLInputElement} */ (h("input", { type: "search", id: param, autocomplete: "off", spellcheck: "false", maxlength: 1000 }));
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => {
      const address = link(view, { [param]: input.value });
      if (current().view === view && current().params[param]) location.replace(address);
      else location.hash = address;
    }, 120);
  });
  return input;
}

export function welcome() {
  if (choices.scope) return notice(t(`No entries match ${choices.scope}.`, `${choices.scope} 조건에 맞는 기록이 없습니다.`));
  const { agents } = choices;
  return h("section.welcome", {},
    h("p.soft", {}, t(`Each turn with ${agents.slice(0, -1).join(", ")} or ${agents.at(-1)} becomes an entry.`, `${agents.join(", ")}와 나눈 턴마다 기록이 하나씩 쌓입니다.`)),
    [
      [t("Record your past sessions", "지난 세션 기록하기"), "git diary backfill"],
      [t("Write a first note", "첫 메모 쓰기"), 'git diary write -m "Started my diary"'],
      [t("Check that new turns will be recorded", "새 턴이 기록되는지 확인하기"), "git diary doctor"],
    ].map(([what, command]) => card(what, copyable(command))));
}
