"""The quality gate: baselines, rules, planted defects and decisions."""
