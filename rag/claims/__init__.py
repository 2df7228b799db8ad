"""The claim check: does each sentence of an answer rest on the passage that it cites?"""
