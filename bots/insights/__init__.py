"""What the ledger teaches about the docs: gaps, outdated answers, the gate and the report."""
