"""Games that are not live: files, recordings, past games and the simulator."""
