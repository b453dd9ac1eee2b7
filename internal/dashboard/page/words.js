// Words, numbers and dates in English or Korean.
/** @import {Tokens} from "./types.js" */
import { boot, recall, remember } from "./boot.js";
import { toDate } from "./days.js";

export let language = recall("lang") ?? boot.lang;

export function switchLanguage() {
  language = t("ko", "en");
  remember("lang", language);
}

/** @template T @param {T} en @param {T} ko */
export const t = (en, ko) => (language === "ko" ? ko : en);

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @param {number} n */
export const compact = (n) => n.toLocaleString(language, { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n @param {string} one @param {string} many @param {string} ko with %s for the number */
export const count = (n, one, many, ko) => t(`${number(n)} ${n === 1 ? one : many}`, ko.replace("%s", number(n)));

/** @param {number} n */
export const entries = (n) => count(n, "entry", "entries", "기록 %s개");

/** @param {Tokens} tokens */
export const allTokens = (tokens) => tokens.input + tokens.cache_read + tokens.cache_write + tokens.output;

/** @param {number} seconds */
export function duration(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (hours > 0) return t(`${number(hours)}h ${minutes}m`, `${number(hours)}시간 ${minutes}분`);
  return minutes > 0 ? t(`${minutes}m ${seconds % 60}s`, `${minutes}분 ${seconds % 60}초`) : t(`${seconds}s`, `${seconds}초`);
}

/** @param {Intl.DateTimeFormatOptions} options @returns {(day: string) => string} */
function dateWriter(options) {
  const [en, ko] = ["en-GB", "ko"].map((locale) => new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" }));
  return (day) => t(en, ko).format(toDate(day));
}

export const date = dateWriter({ day: "numeric", month: "short", year: "numeric" });
export const longDate = dateWriter({ dateStyle: "full" });
export const dayAndMonth = dateWriter({ day: "numeric", month: "short" });
export const monthAndYear = dateWriter({ month: "short", year: "numeric" });
export const month = dateWriter({ month: "short" });
export const weekday = dateWriter({ weekday: "short" });

/** @param {string} time */
export const clock = (time) => time.slice(11, 16);

/** @param {string} time */
export const moment = (time) => `${date(time)}, ${clock(time)}`;

/** @param {string} from @param {string} to */
export const dates = (from, to) => (from === to ? date(from) : `${date(from)} – ${date(to)}`);

const korean = new Map(Object.entries({
  turn: "턴", note: "메모", commit: "커밋", task: "할 일", work: "작업", journal: "일지", reflection: "회고", message: "메시지", memory: "기억",
  feature: "기능", bugfix: "버그 수정", refactor: "리팩터링", docs: "문서", test: "테스트", config: "설정", style: "스타일",
  created: "생성", modified: "수정", deleted: "삭제", pending: "대기", in_progress: "진행 중", completed: "완료", cancelled: "취소",
  closed: "닫힘", stale: "방치됨",
  add: "기록", amend: "수정", delete: "삭제", purge: "영구 삭제", admin: "관리자", lead: "리드", member: "멤버",
  removed: "제외됨", waiting: "승인 대기",
  text: "본문", prompt: "요청", reply: "응답", summary: "요약", title: "제목", file: "파일", command: "명령", error: "오류",
  category: "카테고리", project: "프로젝트", branch: "브랜치",
}));

/** Translates a word that the diary stores in English, such as a kind or a status. @param {string} word */
export const term = (word) => t(word.replace("in_progress", "in progress"), korean.get(word) ?? word);
