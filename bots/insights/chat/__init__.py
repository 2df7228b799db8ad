"""The desk plug-in: what staff are told, and what their clicks and commands do."""
