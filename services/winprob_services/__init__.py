"""The services and the command line: input and output around the winprob library."""
