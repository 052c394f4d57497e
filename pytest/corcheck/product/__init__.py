"""What the build made: where it is, and the tables that were generated with it."""
