"""The index: tables of runs, spans, steps and findings, and the cache that keeps them between calls."""
