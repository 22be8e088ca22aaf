"""Documents made for tests."""

import io

from reportlab.pdfgen.canvas import Canvas


def pdf(pages, **options):
    """A page is its text, or a function that draws on the canvas."""
    canvas = Canvas(saved := io.BytesIO(), invariant=True, **options)
    for page in pages:
        if callable(page):
            page(canvas)
        else:
            write(canvas, page.split("\n"))
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def write(canvas, lines, x=60, y=780):
    canvas.setFont("Helvetica", 10)
    for number, line in enumerate(lines):
        canvas.drawString(x, y - 14 * number, line)
