"""Other stacks. Each runs in an environment of its own, without citedesk."""
