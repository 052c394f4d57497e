"""What a vendor accepts and demands: baselines, suppressions, requirements and its own check."""
