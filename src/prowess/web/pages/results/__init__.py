"""Entering a result, answering for one, and making teams."""
