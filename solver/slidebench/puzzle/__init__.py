"""Boards, goals, moves, replay, trimming and notation."""
