"""Sources in, a new index generation out."""
