"""Conformance and fault-injection tests for .NET profilers."""
