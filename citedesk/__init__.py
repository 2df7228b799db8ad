"""The program: settings, wiring and commands."""
