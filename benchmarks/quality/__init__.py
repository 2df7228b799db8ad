"""Retrieval, answers and declining, beside the stock stack."""
