"""The page that `play` serves, and animations of solutions."""
