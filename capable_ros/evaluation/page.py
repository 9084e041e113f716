"""Self-contained HTML pages. A template in templates/ extends base.html; every value is escaped."""

import base64
import io
from pathlib import Path
from typing import Literal

import jinja2
from matplotlib.figure import Figure

from capable_ros.evaluation.folder import write_atomic


def write_page(path: Path, template: Path, **values: object) -> None:
    """`template` fills the block `body` of base.html, which also wants a `title`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    write_atomic(path, environment.get_template(template.name).render(values))


def embedded(figure: Figure, kind: Literal["png", "svg"] = "png") -> str:
    """The figure as the `src` of an <img>."""
    image = io.BytesIO()
    figure.savefig(image, format=kind, dpi=110)
    media = "image/svg+xml" if kind == "svg" else "image/png"
    return f"data:{media};base64,{base64.b64encode(image.getvalue()).decode()}"
