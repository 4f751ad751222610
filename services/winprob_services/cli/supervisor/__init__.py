"""What `winprob run` needs to run every service at once: children, a data folder, one port, a table."""
