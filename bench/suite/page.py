# SPDX-License-Identifier: MIT
"""A document and its plots as one HTML page that loads nothing."""

import base64
from pathlib import Path

import jinja2

from .document import Document
from .plots import Plot


def render(document: Document, plots: list[Plot]) -> str:
    template = jinja2.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"),
                               autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    return template.render(document=document, plots=[
        (plot, base64.b64encode(plot.svg()).decode()) for plot in plots])
