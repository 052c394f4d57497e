"""Check files, and FileCheck."""
