"""Finding runs: filters, word search, SQL and the overview."""
