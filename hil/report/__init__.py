"""report.html: one flight on one page that stands alone."""
