"""The accuracy, cost and resilience of judges, and the fit of the built-in one."""
