"""Speed and accuracy, each measured beside a peer or a law in the same run."""
