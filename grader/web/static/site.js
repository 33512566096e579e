// The site works without this. It brings in what a page is waiting for, and checks an upload's size.

async function followLive(pause = 700) {
  const live = document.getElementById("live");
  if (!live?.hasAttribute("data-waiting")) return;
  await new Promise((resolve) => setTimeout(resolve, pause));
  const response = await fetch(live.dataset.address || location.href).catch(() => null);
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const next = page.getElementById("live");
    if (next && !next.hasAttribute("data-waiting")) {
      live.removeAttribute("data-waiting");
      live.replaceChildren(...next.childNodes);
    }
  }
  followLive(Math.min(pause * 1.2, 15000));
}

function checkSize({ target: input }) {
  const { maxBytes, maxFiles } = input.dataset;
  const bytes = [...input.files].reduce((sum, file) => sum + file.size, 0);
  const isOver = bytes > maxBytes || input.files.length > maxFiles;
  const limit = `One upload may have ${maxFiles} files and ${maxBytes / 2 ** 20} MB.`;
  input.setCustomValidity(isOver ? limit : "");
  input.reportValidity();
}

followLive();
document.getElementById("upload")?.addEventListener("change", checkSize);
