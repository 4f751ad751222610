"""What the services share: keys, messages, the consumer loop and the atomic commit."""
