"""The winprob command, which joins the library and the services."""
