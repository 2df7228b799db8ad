"""One module per command, which imports heavy code only when run.

The command is the function of the module's name, unless its `register(app)` says otherwise.
"""
