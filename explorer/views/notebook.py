"""A result's live view in a notebook."""

from explorer.methods.result import Result
from explorer.views.documents import Documents
from explorer.views.frame import Frame
from explorer.views.page import page_class, tab_of
from explorer.views.part import column, row
from explorer.views.selection import Trail
from explorer.views.session import Session


class ResultView:
    """The tab of the result's method, with a trail and a documents panel of its own."""

    def __init__(self, result: Result) -> None:
        self.session = Session(result.corpus)
        self.documents = Documents(self.session)
        self.page = page_class(tab_of(result))(self.session)
        self.page.adopt(result)
        self.widget = column(
            Frame(),
            row(Trail(self.session), classes="ex-bar"),
            row(self.page.widget, column(self.documents, classes="ex-right"), classes="ex-body ex-grow"),
            classes="ex-app",
        )
