// The marker's place: the line of a file, the row of a list, and the part whose keys are live.

import { all, byId } from "./page.js";

let place = null; // the cursor's file and line, which outlast a save
let partId = null;

const lines = () => all("[data-file] .line[data-n]");
export const cursor = () => document.querySelector(".line.cursor");
export const livePart = () => byId(partId);

export function placeOf(line) {
  return { file: line.closest("[data-file]").dataset.file, line: line.dataset.n };
}

export function putCursor(line, block) {
  cursor()?.classList.remove("cursor");
  place = line ? placeOf(line) : null;
  line?.classList.add("cursor");
  if (block) line?.scrollIntoView({ block });
}

export function move(steps) {
  if (!byId("desk")) return moveInList(Math.sign(steps));
  const isBlank = (line) => !line.textContent.trim() && !line.querySelector("img");
  const candidates = lines().filter((line) => !isBlank(line) || line === cursor());
  if (!candidates.length) return byId("reading").scrollBy(0, 60 * steps);
  let index = candidates.indexOf(cursor()) + steps;
  if (!cursor() || !isInView(cursor())) index = candidates.findIndex(isInView); // after scrolling
  if (index >= 0 || cursor()) {
    const line = candidates[Math.min(Math.max(index, 0), candidates.length - 1)];
    putCursor(line, line.matches(".page") ? "start" : "nearest");
  }
}

// While a PDF fills the window, the cursor follows the page that is being read.
function followPage() {
  const box = byId("reading").getBoundingClientRect();
  const page = document.elementFromPoint(box.left + box.width / 2, box.top + 200)?.closest(".page");
  if (page) putCursor(page);
}

function isInView(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > byId("files").getBoundingClientRect().bottom && box.top < innerHeight;
}

function moveInList(step) {
  const rows = all("[data-row]").filter((row) => row.offsetParent);
  rows[Math.max(rows.indexOf(document.activeElement) + step, 0)]?.focus();
}

export function goTo(section) {
  for (const each of all(".file.current")) each.classList.remove("current");
  section.classList.add("current");
  section.scrollIntoView({ block: "start" });
  putCursor(section.dataset.file ? section.querySelector(".line[data-n]") : null);
  byId("reading").focus({ preventScroll: true });
}

export function nextFile() {
  const sections = all("#reading .file");
  const current = cursor()?.closest(".file") ?? document.querySelector(".file.current");
  if (sections.length) goTo(sections[(sections.indexOf(current) + 1) % sections.length]);
}

// Tab would reach these only after every link and comment in the files.
export function nextChoice() {
  for (const folded of all("#to-settle details")) folded.open = true;
  const buttons = all("#to-settle button");
  buttons[(buttons.indexOf(document.activeElement) + 1) % buttons.length]?.focus();
}

export function choosePart(part) {
  partId = part?.id;
  for (const each of all(".part")) each.classList.toggle("live", each === part);
}

export function movePart(step) {
  const parts = all(".part");
  choosePart(parts[parts.indexOf(livePart()) + step] ?? livePart());
  livePart()?.scrollIntoView({ block: "nearest" });
}

function arrive({ detail }) {
  for (const start of all(".sample .start")) start.closest(".sample").scrollTop = start.offsetTop - 40;
  if (!byId("desk")) return;
  if (detail.isSamePage) {
    const isSame = (line) => `${Object.values(placeOf(line))}` === `${Object.values(place ?? {})}`;
    putCursor(lines().find(isSame));
    choosePart(livePart());
  } else {
    const choices = [".part:not(.marked, .theirs)", ".part:not(.theirs)", ".part"];
    choosePart(choices.flatMap((selector) => all(selector))[0]);
    startReading();
  }
  if (document.activeElement === document.body) byId("reading").focus({ preventScroll: true });
}

// At the student's first own line, past what the template gave them.
function startReading() {
  const first = document.querySelector("[data-file] .line.own") ?? lines()[0];
  const isFirstSection = first?.closest(".file") === document.querySelector(".file");
  putCursor(isFirstSection ? first : null);
  document.querySelector(".file")?.classList.add("current");
  const top = cursor()?.getBoundingClientRect().top ?? 0;
  if (top > innerHeight / 2) byId("reading").scrollTop = top - innerHeight / 3;
}

document.addEventListener("scroll", ({ target }) => target.id === "reading" && followPage(), true);
document.addEventListener("shown", arrive);
arrive({ detail: { isSamePage: false } });
