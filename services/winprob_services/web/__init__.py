"""What every service's HTTP side shares: settings, guards and probes."""
