"""Subjects that were built with ASan, UBSan or TSan: what they need, and what they report."""
