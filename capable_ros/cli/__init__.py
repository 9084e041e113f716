"""The `capable` command, one subcommand a file."""
