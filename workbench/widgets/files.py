"""Files to and from the browser. They travel as messages, so they are in no state that Jupyter could save."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from workbench.widgets.base import ProjectWidget

Files = list[tuple[str, bytes]]
_PIECE = 4 * 2**20  # Jupyter drops the connection on a message of more than 10 MB


class Upload(anywidget.AnyWidget):
    """A button that hands the chosen files to `take`."""

    _esm = """
    export default { render({ model, el }) {
      el.innerHTML = `<button class="jupyter-widgets jupyter-button" style="width: max-content"></button>
        <input type="file" hidden>`;
      const [button, input] = el.children;
      const size = model.get("piece");
      const heard = () => new Promise((resolve) => model.on("msg:custom", function once() {
        model.off("msg:custom", once);
        resolve();
      }));
      button.textContent = model.get("description");
      const paint = () => button.classList.toggle("mod-primary", model.get("primary"));
      model.on("change:primary", paint);
      paint();
      button.onclick = () => input.click();
      input.multiple = model.get("multiple");
      input.onchange = async () => {
        const files = [...input.files];
        const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
        let sent = 0;
        button.disabled = true;
        try {
          model.send({ event: "begin" });
          for (const file of files) {
            for (let at = 0; at === 0 || at < file.size; at += size) {
              button.textContent = `Uploading (${Math.round((100 * sent) / total)}%)`;
              const piece = await file.slice(at, at + size).arrayBuffer();
              const answer = heard();
              model.send({ event: at ? "more" : "file", name: file.name }, undefined, [piece]);
              await answer;
              sent += piece.byteLength;
            }
          }
          model.send({ event: "end" });
        } catch {
          model.send({ event: "failed" });
        }
        button.textContent = model.get("description");
        button.disabled = false;
        input.value = "";
      };
    } };
    """
    description = traitlets.Unicode().tag(sync=True)
    multiple, primary = traitlets.Bool().tag(sync=True), traitlets.Bool().tag(sync=True)
    piece = traitlets.Int(_PIECE).tag(sync=True)

    def __init__(
        self,
        owner: ProjectWidget,
        label: str,
        take: Callable[[Files], object],
        multiple: bool = True,
        primary: bool = False,
    ) -> None:
        super().__init__(description=label, multiple=multiple, primary=primary)
        self._owner, self._take = owner, take
        self._pieces: list[tuple[str, list[bytes]]] = []
        self.on_msg(self._receive)

    def _receive(self, widget: object, content: dict[str, str], buffers: Sequence[memoryview]) -> None:
        event = content["event"]
        if event in ("file", "more"):
            if event == "file":
                self._pieces.append((content["name"], []))
            self._pieces[-1][1].extend(map(bytes, buffers))
            self.send({})
            return
        files, self._pieces = [(name, b"".join(pieces)) for name, pieces in self._pieces], []
        if event == "failed":
            self._owner.say("The browser could not read a file. Check that it is still there, and retry.", "error")
        elif event == "end" and files:
            self._owner.handler(lambda: self._take(files))()


class Downloads(anywidget.AnyWidget):
    """Makes download buttons. It shows nothing, but must be among its owner's children."""

    _esm = """
    export default { initialize({ model }) {
      let pieces = [];
      model.on("msg:custom", ({ name, first, last }, buffers) => {
        pieces = first ? [...buffers] : [...pieces, ...buffers];
        if (!last) return;
        const href = URL.createObjectURL(new Blob(pieces.splice(0), { type: "application/octet-stream" }));
        Object.assign(document.createElement("a"), { href, download: name }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60000);
      });
    } };
    """

    def __init__(self, owner: ProjectWidget) -> None:
        super().__init__()
        self._owner = owner

    def give(self, name: str, content: bytes) -> None:
        for at in range(0, len(content) or 1, _PIECE):
            place = {"name": name, "first": not at, "last": at + _PIECE >= len(content)}
            self.send(place, [content[at : at + _PIECE]])
        self._owner.say(f"{name} is in your browser's downloads.")

    def make(self, name: str, write: Callable[[Path], object]) -> None:
        self._owner.say(f"Preparing {name}…", "info")
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name))
            self.give(name, Path(folder, name).read_bytes())

    def button(self, label: str, name: str, write: Callable[[Path], object], primary: bool = False) -> Any:
        """The file is made only when the button is pressed."""
        return self._owner.button(label, lambda: self.make(name, write), primary)
