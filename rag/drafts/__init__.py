"""A chat model's drafts: writing them from passages, and verifying them."""
