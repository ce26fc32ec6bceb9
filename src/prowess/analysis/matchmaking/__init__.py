"""Matchmaking as a pure function: tickets in, lobbies out. The game knows who is online, and keeps the queue."""
