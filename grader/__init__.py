"""What assignment authors import. Every other module of this package is private."""

from grader.authoring import Case, Edge, Picture, Vertex, WrongAnswer, WrongMethod

__version__ = "0.3.0"
__all__ = ["Case", "Edge", "Picture", "Vertex", "WrongAnswer", "WrongMethod"]
