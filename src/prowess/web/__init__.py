"""The HTTP service and its pages. Nothing is imported here: the static site must not load FastAPI."""
