"""What every service's HTTP side shares: settings, access rules, limits and probes."""
