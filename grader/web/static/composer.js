// The box in which a comment is written, with the earlier comments that match what is typed.

import { all, byId, inTurn, save } from "./page.js";
import { cursor, placeOf } from "./reading.js";

const MAX_OFFERS = 6;
const [form, text, points, offers] = ["", "-text", "-points", "-offers"].map((end) =>
  byId(`composer${end}`),
);
let target = {}; // whose submission, which line, and which comment if one is being edited

export const isComposing = () => !form.hidden;

// It takes the keys at once. What it is about is settled in turn, after any pending step.
export function compose(findLine = cursor, edited = null) {
  if (!byId("desk")) return;
  if (edited || form.hidden) {
    text.value = edited?.dataset.text ?? "";
    points.value = edited?.dataset.points ?? "";
  }
  form.hidden = false;
  text.focus();
  const mine = (target = {});
  const aim = () => {
    const [line, desk] = [findLine(), byId("desk")];
    if (!desk) return close();
    Object.assign(mine, line ? placeOf(line) : { file: "", line: "0" }, desk.dataset);
    mine.edits = edited?.dataset.id ?? "";
    const number = line?.dataset.label ? `, line ${line.dataset.label}` : "";
    const page = line?.matches(".page") ? `, page ${line.dataset.n}` : "";
    byId("composer-place").textContent = line ? mine.file + number + page : "On the whole submission";
    offerReaders(edited?.dataset.for ?? (line ? "team" : "member"));
    offer();
    position(page ? null : line);
    if (!form.hidden) text.focus();
  };
  inTurn(aim, aim);
}

// In a team, a comment is for one member or for all, and the box says who will read it.
function offerReaders(chosen) {
  const choice = byId("composer-for");
  choice.replaceChildren(byId("readers").content.cloneNode(true));
  choice.value = chosen;
  byId("composer-readers").hidden = !choice.options.length;
}

function position(line) {
  if (line) line.scrollIntoView({ block: "nearest" });
  const box = line?.getBoundingClientRect() ?? { top: 120, bottom: 120 };
  const isRoomBelow = box.bottom + 330 < innerHeight;
  form.style.top = isRoomBelow ? `${box.bottom + 4}px` : "auto";
  form.style.bottom = isRoomBelow ? "auto" : `${innerHeight - box.top + 4}px`;
}

export function close() {
  form.hidden = true;
  byId("reading")?.focus({ preventScroll: true });
}

function offer() {
  const words = text.value.toLowerCase().split(/\s+/);
  const matches = (item) => words.every((word) => item.dataset.text.toLowerCase().includes(word));
  const items = all("li", byId("phrases").content).filter(matches).slice(0, MAX_OFFERS);
  offers.replaceChildren(...items.map((item) => item.cloneNode(true)));
}

function take(item) {
  for (const each of offers.children) each.setAttribute("aria-selected", each === item);
  text.value = item.dataset.text;
  points.value = item.dataset.points;
}

text.addEventListener("input", offer);
text.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const items = [...offers.children];
  const index = items.findIndex((item) => item.getAttribute("aria-selected") === "true");
  if (step && items[index + step]) {
    event.preventDefault();
    take(items[index + step]);
  }
});
offers.addEventListener("click", (event) => {
  if (event.target.closest("li")) take(event.target.closest("li"));
  text.focus();
});
byId("composer-cancel").addEventListener("click", close);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  event.stopPropagation();
  const [mine, typed] = [target, { text: text.value, points: points.value }];
  close();
  if (!typed.text.trim() && !typed.points.trim()) return;
  const giveBack = () => {
    [target, text.value, points.value, form.hidden] = [mine, typed.text, typed.points, false];
    text.focus();
  };
  const send = () =>
    save(`${mine.address}/comment`, { ...mine, ...typed, for: byId("composer-for").value }).catch((error) => {
      giveBack();
      throw error;
    });
  inTurn(send, giveBack);
});
