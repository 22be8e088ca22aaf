// The desk's front end, in the app and the notebook. Python makes the HTML and every decision.
// `keys` is where shortcuts are heard: the whole page in the app, the desk alone in a notebook.
function mountDesk(root, keys, send) {
  let view = {};
  let waitingSince = 0;
  let picture = {};
  const field = (name) => root.querySelector(`input[name=${name}]`);

  function act(action, value) {
    // One event for each screen: a second key press can never reach a record that was not shown yet.
    if (Date.now() - waitingSince < 5000) return;
    waitingSince = Date.now();
    const tags = field("tags");
    send({
      action, value, turn: view.turn, record: view.record, at: waitingSince,
      note: field("note")?.value ?? "",
      reason: field("reason")?.value ?? "",
      tags: tags && tags.value !== tags.defaultValue ? tags.value : null,
    });
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const target = event.composedPath()[0];
    if (target.matches?.("input, textarea, [contenteditable]")) {
      if (!root.contains(target)) return;
      event.stopPropagation();
      if (event.key === "Enter" && target.dataset.action) act(target.dataset.action, target.value);
      if (event.key === "Enter" && target.dataset.submit) act("decide", target.dataset.submit);
      if (event.key === "Enter" || event.key === "Escape") root.focus({ preventScroll: true });
      return;
    }
    const key = event.key.toLowerCase();
    if (!/^[a-z0-9]$/.test(key)) return;
    const panel = root.querySelector(`details[data-name=${{ w: "reasoning", h: "history" }[key] ?? "none"}]`);
    const control = root.querySelector(`[data-key="${key}"]`);
    if (!panel && !control) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.repeat) return; // a key held down would decide records unread
    if (panel) panel.open = !panel.open;
    else if (control.matches("input")) control.focus();
    else control.click();
  }

  // The picture of a page comes apart from the HTML, and only once.
  function hang() {
    const image = root.querySelector("img[data-picture]");
    if (!image || image.dataset.picture !== picture.key || image.getAttribute("src")) return;
    image.onload = () => {
      const sheet = image.parentElement;
      const marked = root.querySelector(".rw-page mark");
      sheet.scrollTop = sheet.wasAt ?? (marked ? highlightAt(image) * image.height - sheet.clientHeight / 3 : 0);
    };
    image.src = picture.url;
  }

  root.className = "rw-desk";
  root.tabIndex = -1;
  root.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-action]");
    if (button) act(button.dataset.action, button.dataset.value);
  });
  root.addEventListener("change", (event) => {
    if (event.target.matches("select") && event.target.value) act(event.target.dataset.action, event.target.value);
  });
  keys.addEventListener("keydown", onKey);

  return {
    show(next) {
      const sameTurn = next.turn === view.turn;
      const focused = root.getRootNode().activeElement;
      const within = root.contains(focused);
      // News from other people or a run must not close a menu or wipe what is being typed.
      if (sameTurn && (next.html === view.html || (within && focused.matches("input, select")))) return;
      const open = [...root.querySelectorAll("details[open]")].map((panel) => panel.dataset.name);
      const kept = sameTurn || (next.keep && next.record === view.record) ? ["note", "tags", "search", "reason"] : [];
      const typed = kept.map((name) => [name, field(name)?.value]);
      const panes = () => [...root.querySelectorAll("[data-scroll]")];
      const scrolled = new Map(panes().map((pane) => [pane.dataset.scroll, pane.scrollTop]));
      root.innerHTML = next.html;
      for (const panel of root.querySelectorAll("details")) panel.open = open.includes(panel.dataset.name);
      for (const [name, value] of typed) if (field(name) && value !== undefined) field(name).value = value;
      for (const pane of panes()) {
        pane.wasAt = scrolled.get(pane.dataset.scroll);
        pane.scrollTop = pane.wasAt ?? (pane.querySelector("mark")?.offsetTop ?? 0) - 24;
      }
      hang();
      if (within) root.focus({ preventScroll: true });
      if (!sameTurn) waitingSince = 0;
      view = next;
    },
    hang(next) {
      picture = next;
      hang();
    },
  };
}

// How far down a page's picture its yellow highlight starts, from 0 to 1.
function highlightAt(image) {
  const [width, height] = [200, 280];
  const canvas = Object.assign(document.createElement("canvas"), { width, height }).getContext("2d");
  canvas.drawImage(image, 0, 0, width, height);
  const { data } = canvas.getImageData(0, 0, width, height);
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] > 200 && data[at + 1] > 170 && data[at + 1] - data[at + 2] > 45) return at / data.length;
  }
  return 0;
}
