"""Reading traces, through the one program that knows their format."""
