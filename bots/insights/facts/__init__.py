"""Whether what an answer said still holds after the docs changed, judged without a model."""
