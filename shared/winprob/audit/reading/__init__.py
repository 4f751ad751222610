"""The steps by which `winprob.audit.frames` turns a table into paths."""
