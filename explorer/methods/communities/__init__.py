"""The communities of linked documents around a query, each with its word cloud."""

from explorer.methods.communities.finding import communities, example_query, prepare
from explorer.methods.communities.result import Communities, Community

__all__ = ["Communities", "Community", "communities", "example_query", "prepare"]
