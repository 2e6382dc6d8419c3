"""The address of /models, whose parts each keep their choices in its query."""

from dashboard.web.site import Query

PATH = "/models"


def kept_query(query: Query, *names: str) -> dict[str, str]:
    """The choices of another part of the page, to be carried along."""
    return {name: query[name] for name in names if query.get(name)}
