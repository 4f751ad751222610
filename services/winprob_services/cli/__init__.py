"""The winprob command, one module for each subcommand."""
