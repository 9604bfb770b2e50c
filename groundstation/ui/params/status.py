"""How the fate of a parameter's edit is shown, on any page."""

from groundstation.client.parameters.edits import Edit, Status
from groundstation.ui.session import Session

TONES = {
    Status.PENDING: "caution",
    Status.CONFIRMED: "good",
    Status.REFUSED: "bad",
    Status.NOT_STORED: "bad",
}


def report(session: Session, edit: Edit | None) -> None:
    """A failure goes to the status bar too, since it may come when the page is out of view."""
    if edit and edit.reason:
        session.notify(edit.reason, "bad")
