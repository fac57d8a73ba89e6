"""Parallel Frontier: one store, one digest, rare interrupts."""
