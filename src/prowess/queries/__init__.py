"""Questions about ratings, each answered once for a replay and a ladder alike."""
