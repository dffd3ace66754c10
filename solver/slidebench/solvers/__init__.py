"""The solver contract and everything that fulfils it."""
