"""A place for one Plotly chart."""

from typing import Any

import ipywidgets as w
import plotly.graph_objects as go

_CLEAR = "rgba(0,0,0,0)"  # so that the theme shows through


class Chart(w.VBox):  # type: ignore[misc]
    """The figure is made when first drawn and then changed in place, as each brings Plotly's megabytes of script."""

    def __init__(self, width: int = 440) -> None:
        super().__init__()
        self._width = width
        self.figure: Any = None

    def draw(self, figure: go.Figure) -> None:
        layout = figure.layout.to_plotly_json()
        layout.pop("template", None)  # checking one takes longer than all the rest
        if self.figure is None:
            look = {"template": "none", "dragmode": False, "paper_bgcolor": _CLEAR, "plot_bgcolor": _CLEAR}
            self.figure = go.FigureWidget(figure.data, layout | look | {"width": self._width})
            self.children = [self.figure]
            return
        if len(self.figure.data) != len(figure.data):
            self.figure.data = []
            self.figure.add_traces(figure.data)
        with self.figure.batch_update():
            self.figure.update_layout(layout)
            for shown, trace in zip(self.figure.data, figure.data, strict=True):
                shown.update(trace)
