// Keys, clicks and forms. A key does what a click on the element with that data-key would.

import { close, compose, isComposing } from "./composer.js";
import { all, byId, inTurn, isIdle, save, say, visit } from "./page.js";
import { choosePart, cursor, goTo, livePart, move, movePart, putCursor } from "./reading.js";
import { nextChoice, nextFile } from "./reading.js";

const MOVES = {
  j: () => move(1),
  k: () => move(-1),
  J: () => move(10),
  K: () => move(-10),
  t: nextFile,
  s: nextChoice,
  "]": () => movePart(1),
  "[": () => movePart(-1),
};
const POINTS = ".part .points";
const FIELDS = "input:not([type=radio]), textarea, select";

function elementFor(key) {
  const candidates = all("[data-key]").filter((each) => each.dataset.key === key);
  const inThisFile = candidates.find((each) => each.closest(".file")?.contains(cursor()));
  return inThisFile ?? candidates.find((each) => [null, livePart()].includes(each.closest(".part")));
}

async function submit(form, fields = new FormData(form)) {
  const [part, address] = [form.closest(".part"), form.getAttribute("action")];
  if (part) choosePart(byId(part.id));
  if (form.querySelector("[data-slow]")) say("Grading…", "waiting");
  await save(address, fields);
  if (address.endsWith("/full")) movePart(1);
}

// Leave a part's points, and give the form's fields if the marker changed them.
function leavePoints(field) {
  const fields = field.value === field.defaultValue ? null : new FormData(field.form);
  field.value = field.defaultValue;
  field.blur();
  return fields;
}

function enter(field) {
  field.focus();
  field.select();
}

// A folded form opens at once, since what is typed next is meant for it.
function unfold(summary) {
  summary.parentElement.open = true;
  summary.parentElement.querySelector("textarea, input:not([type=hidden])").focus();
}

// This runs in turn, so that what a key means is decided on the page that it was meant for.
async function press(key) {
  const isDigit = /^[\d.,]$/.test(key);
  if (isDigit && livePart() && !elementFor("1") && !document.activeElement.matches(POINTS)) {
    enter(elementFor("p")); // there is no rubric, so the digit starts the points
  }
  const field = document.activeElement;
  if (field.matches(POINTS)) {
    if (isDigit) return field.setRangeText(key, field.selectionStart, field.selectionEnd, "end");
    const fields = leavePoints(field); // so "12n" gives 12, and goes on
    if (fields) await submit(field.form, fields);
    if (fields && !(key in MOVES)) movePart(1);
  }
  const element = elementFor(key);
  if (key in MOVES && !element) MOVES[key]();
  else if (element?.matches(FIELDS)) enter(element);
  else if (element?.matches("summary")) unfold(element);
  else if (element?.matches("a")) await visit(element.href);
  else if (element?.matches("button:enabled")) await submit(element.form);
}

// Each of these says whether it took the key.
function onKeyInField({ key, shiftKey }, field) {
  if (key === "Escape" && isComposing()) close();
  else if (key === "Escape" && field.closest("details")) {
    field.closest("details").open = false;
    byId("reading").focus({ preventScroll: true });
  } else if (key === "Escape") field.matches(POINTS) ? leavePoints(field) : field.blur();
  else if (field.matches(POINTS)) return /^([\w.,[\]]|Enter)$/.test(key) && onKey({ key }, field);
  else if (key !== "Enter" || shiftKey || field.matches(".source")) return false;
  else if (field.matches("textarea")) field.form.requestSubmit();
  else if (field.id === "search") inTurn(() => all("[data-row]")[0]?.click());
  else return false;
  return true;
}

function onKey({ key, repeat }, target) {
  const isArrow = /^Arrow(Left|Right)$/.test(key) && byId("desk");
  const endsPoints = key === "Enter" && !target.matches("a, button, summary");
  if (key === "Escape") {
    close();
    say("");
  } else if (isComposing()) return false;
  else if (key === "?") byId("help").showModal();
  else if (byId("desk") && (key === "c" || key === "o")) compose(key === "o" ? () => null : undefined);
  else if (!byId("desk") && elementFor(key)?.matches(FIELDS)) enter(elementFor(key));
  else if (elementFor(key)?.matches("summary") && isIdle()) unfold(elementFor(key));
  else if (repeat && !/^[jk]$/i.test(key)) return key.length === 1; // a held key marks only once
  else if (/^[\w.,[\]]$/.test(key) || isArrow || endsPoints) inTurn(() => press(key));
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea, .mend input")) {
    return event.target.form.requestSubmit();
  }
  const isChord = (event.ctrlKey || event.altKey) && !/^[[\]]$/.test(event.key); // AltGr types these
  if (isChord || event.metaKey || event.isComposing || byId("help").open) return;
  const handler = event.target.matches(FIELDS) ? onKeyInField : onKey;
  if (handler(event, event.target)) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const fields = new FormData(form);
  if (document.activeElement.matches(FIELDS)) document.activeElement.blur();
  inTurn(() => submit(form, fields));
});

// A part's points are also saved when their field is left by Tab or by a click.
document.addEventListener("focusout", ({ target }) => {
  if (!target.matches(POINTS)) return;
  queueMicrotask(() => {
    const isLeft = target.isConnected && target !== document.activeElement; // not swapped out
    const fields = isLeft && leavePoints(target);
    if (fields) inTurn(() => save(target.form.getAttribute("action"), fields));
  });
});

document.addEventListener("click", (event) => {
  const near = (selector) => event.target.closest(selector);
  const [link, line] = [near("a[href]:not([target])"), near("[data-file] .line[data-n]")];
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    if (link.hash) goTo(byId(link.hash.slice(1)));
    else inTurn(() => visit(link.href));
  } else if (line && !near("a") && getSelection().isCollapsed) {
    putCursor(line);
    compose();
  } else if (near("[data-edit]")) {
    let above = near(".remark");
    while (above && !above.matches(".line")) above = above.previousElementSibling;
    compose(() => above, near(".remark"));
  } else if (near("[data-compose]")) {
    compose(() => null);
  } else if (near("[data-help]")) {
    byId("help").showModal();
  } else if (near(".part")) {
    choosePart(near(".part"));
  }
});

// Only the last of several quick changes to the queue's filter is sent.
let filtering = 0;
document.addEventListener("input", ({ target }) => {
  if (!target.closest("#filter")) return;
  const [mine, fields] = [(filtering += 1), new URLSearchParams(new FormData(target.form))];
  inTurn(() => mine === filtering && visit(`${target.form.getAttribute("action")}?${fields}`));
});
