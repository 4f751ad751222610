"""Games drawn at random, to demonstrate the services and to test the audit."""
