// Talks to the server, and puts its answer on the page. Steps run one at a time, in the order in
// which they were asked for, so a key that is pressed early lands on the page that it was meant for.

export const byId = (id) => document.getElementById(id);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

let queue = Promise.resolve();
let epoch = 0; // a step that fails cancels those behind it
let waiting = 0;
let served = regionsOf(document); // each region as the server last sent it
let shownPath = location.pathname;
let toastTimer;

export function inTurn(step, onCancel = () => {}) {
  const mine = epoch;
  setWaiting(1);
  queue = queue
    .then(() => (mine === epoch ? step() : onCancel()))
    .catch((error) => {
      epoch += 1;
      say(error.message, "bad");
    })
    .finally(() => setWaiting(-1));
}

export const isIdle = () => waiting === 0;

function setWaiting(change) {
  waiting += change;
  document.body.setAttribute("aria-busy", waiting > 0);
}

export function say(text, style = "") {
  const toast = byId("toast");
  toast.textContent = text;
  toast.className = style;
  clearTimeout(toastTimer);
  if (!style) toastTimer = setTimeout(() => (toast.textContent = ""), 900 + 60 * text.length);
}

export async function visit(address) {
  show(await ask(address));
}

// "Saved" appears only once the server has answered, which it does after the disk has.
export async function save(address, fields) {
  let answer;
  try {
    const body = address.endsWith("/add-file") ? fields : new URLSearchParams(fields);
    answer = await ask(address, { method: "POST", body });
  } catch (error) {
    await visit(location.href).catch(() => {}); // what was refused may be out of date
    throw error;
  }
  show(answer, address.endsWith("/names") ? "" : "Saved");
}

async function ask(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("Not saved: the server does not answer. If you start it again, open its address.");
  });
  const text = await response.text();
  if (!response.ok) {
    const isOurs = response.headers.get("Content-Type").startsWith("text/plain");
    throw new Error(isOurs ? text : `That failed (${response.status}). See the terminal.`);
  }
  return { url: new URL(response.url), next: new DOMParser().parseFromString(text, "text/html") };
}

function regionsOf(root) {
  return new Map(all("[data-region]", root).map((region) => [region.id, region.outerHTML]));
}

function show({ url, next }, confirmation = "") {
  const regions = regionsOf(next);
  const said = next.getElementById("said").dataset.text;
  const isSamePage = url.pathname === shownPath;
  const focused = document.activeElement;
  const codes = [document, next].map((each) => each.getElementById("desk")?.dataset.code);
  if (isSamePage && codes[0] === codes[1] && `${[...regions.keys()]}` === `${[...served.keys()]}`) {
    for (const [id, html] of regions) {
      if (html !== served.get(id)) byId(id).replaceWith(next.getElementById(id));
    }
  } else {
    byId("page").replaceWith(next.getElementById("page"));
  }
  url.searchParams.delete("said");
  const isNewEntry = url.pathname !== location.pathname;
  history[isNewEntry ? "pushState" : "replaceState"](null, "", url);
  [served, shownPath, document.title] = [regions, url.pathname, next.title];
  if (!isSamePage) scrollTo(0, 0);
  restoreFocus(focused, isSamePage);
  say(said || confirmation);
  document.dispatchEvent(new CustomEvent("shown", { detail: { isSamePage } }));
}

// What the marker has begun to type outlasts the swap.
function restoreFocus(before, isSamePage) {
  const after = before.id && !before.isConnected && byId(before.id);
  const isTyping = before.matches("input, textarea");
  if (!after || !(isSamePage || isTyping)) return;
  after.focus({ preventScroll: true });
  if (isTyping) after.value = before.value;
}

addEventListener("popstate", () => inTurn(() => visit(location.href)));
addEventListener("beforeunload", (event) => waiting && event.preventDefault());
